// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "evlist.h"
#include "lib/text.h"

typedef bool (*choose_fn)(const struct upmc_event *event);

static bool is_any(const struct upmc_event *event)
{
	return true;
}

static bool is_uncore(const struct upmc_event *event)
{
	return event->flags & UPMC_EVENT_UNCORE;
}

static bool is_for_tasks(const struct upmc_event *event)
{
	return !is_uncore(event);
}

static bool is_pinned_to_tasks(const struct upmc_event *event)
{
	return is_for_tasks(event) && (event->group || (event->flags & UPMC_EVENT_PINNED));
}

static size_t count_places(const struct upmc_set *set)
{
	size_t nr = 0;

	for (int cpu = upmc_set_next_cpu(set, -1); cpu >= 0; cpu = upmc_set_next_cpu(set, cpu))
		nr++;
	return nr ? nr : 1;
}

static int open_bank(struct meter *meter, struct bank *bank, const struct upmc_set_opts *opts)
{
	const struct upmc_event *events[UPMC_MAX_EVENTS];

	for (unsigned int i = 0; i < bank->nr_events; i++)
		events[i] = upmc_events_get(meter->events, bank->events[i]);
	bank->set = upmc_set_open_events(meter->device, events, bank->nr_events, opts);
	if (!bank->set)
		return -errno;
	bank->last = allocate(count_places(bank->set) * bank->nr_events, sizeof(*bank->last));
	meter->banks = grow(meter->banks, meter->nr_banks, sizeof(*meter->banks));
	meter->banks[meter->nr_banks++] = *bank;
	bank->nr_events = 0;
	return 0;
}

/* The core types of one item are scaled together, and so share a bank. */
static unsigned int room_needed(const struct upmc_events *events, unsigned int index)
{
	const struct upmc_event *first = upmc_events_get(events, index), *next;
	unsigned int nr = 1;

	while ((first->flags & UPMC_EVENT_EACH_TYPE) &&
	       (next = upmc_events_get(events, index + nr)) && next->item == first->item)
		nr++;
	return nr;
}

/* Returns the library's error. */
static int open_banks(struct meter *meter, choose_fn chosen, pid_t tid, uint32_t set_flags)
{
	const struct upmc_set_opts opts = {
		.size = sizeof(opts),
		.flags = set_flags | UPMC_SET_MULTIPLEX | UPMC_SET_LENIENT,
		.cpus = tid ? NULL : meter->options->cpus,
		.tid = tid,
	};
	struct bank bank = { .tid = tid };
	int err = 0;

	for (unsigned int i = 0; !err && i < upmc_events_count(meter->events); i++) {
		if (!chosen(upmc_events_get(meter->events, i)))
			continue;
		if (bank.nr_events &&
		    bank.nr_events + room_needed(meter->events, i) > UPMC_MAX_EVENTS)
			err = open_bank(meter, &bank, &opts);
		if (!err)
			bank.events[bank.nr_events++] = i;
	}
	return err || !bank.nr_events ? err : open_bank(meter, &bank, &opts);
}

void meter_close(struct meter *meter)
{
	for (size_t i = 0; i < meter->nr_banks; i++) {
		upmc_set_close(meter->banks[i].set);
		free(meter->banks[i].last);
	}
	free(meter->banks);
	meter->banks = NULL;
	meter->nr_banks = 0;
}

/* A task that is not running would learn too late that they do not fit. Try them on ourselves. */
static int try_groups(struct meter *meter)
{
	int err = open_banks(meter, is_pinned_to_tasks, getpid(), 0);

	meter_close(meter);
	return err;
}

static int attach(pid_t tid, bool inherits, void *data)
{
	struct meter *meter = data;

	for (size_t i = 0; !inherits && i < meter->nr_banks; i++)
		if (meter->banks[i].tid == tid)
			return 0;
	return open_banks(meter, is_for_tasks, tid,
			  UPMC_SET_STOPPED | (inherits ? UPMC_SET_INHERIT : 0));
}

static void detach_all(void *meter)
{
	meter_close(meter);
}

int meter_open(struct meter *meter, pid_t command)
{
	if (counts_cpus(meter->options))
		return open_banks(meter, is_any, 0, UPMC_SET_STOPPED) ? complain_of_library() : 0;
	if (try_groups(meter))
		return complain_of_library();
	if (counts_running_tasks(meter->options)) {
		if (attach_running_tasks(meter->options, attach, detach_all, meter))
			return EXIT_FAILURE;
	} else if (open_banks(meter, is_for_tasks, command, UPMC_SET_INHERIT | UPMC_SET_ON_EXEC)) {
		return complain_of_library();
	}
	return open_banks(meter, is_uncore, 0, UPMC_SET_STOPPED) ? complain_of_library() : 0;
}

static int control(struct meter *meter, int (*action)(struct upmc_set *set))
{
	for (size_t i = 0; i < meter->nr_banks; i++)
		if (action(meter->banks[i].set))
			return complain_of_library();
	return 0;
}

int meter_start(struct meter *meter)
{
	return control(meter, upmc_set_start);
}

int meter_stop(struct meter *meter)
{
	return control(meter, upmc_set_stop);
}

static struct upmc_reading since(struct upmc_reading now, const struct upmc_reading *last)
{
	now.count -= last->count;
	now.enabled_ns -= last->enabled_ns;
	now.running_ns -= last->running_ns;
	if (!now.count && !now.running_ns)
		now.flags &= ~UPMC_READING_COUNTED;
	return now;
}

static int read_bank(const struct bank *bank, int cpu, struct upmc_reading *readings)
{
	return upmc_set_read(bank->set, cpu, readings, UPMC_MAX_EVENTS, sizeof(*readings)) < 0 ?
	       complain_of_library() : 0;
}

int meter_visit(struct meter *meter, visit_fn fn, void *data)
{
	for (size_t n = 0; n < meter->nr_banks; n++) {
		const struct bank *bank = &meter->banks[n];
		struct upmc_reading *last = bank->last;
		/* A task's set has no CPU, which reads as its total. */
		int cpu = upmc_set_next_cpu(bank->set, -1);

		do {
			struct upmc_reading now[UPMC_MAX_EVENTS], news[UPMC_MAX_EVENTS];

			if (read_bank(bank, cpu, now))
				return EXIT_FAILURE;
			for (unsigned int i = 0; i < bank->nr_events; i++, last++) {
				news[i] = since(now[i], last);
				*last = now[i];
			}
			fn(bank, cpu, news, data);
			cpu = upmc_set_next_cpu(bank->set, cpu);
		} while (cpu >= 0);
	}
	return 0;
}

int meter_find_supported(struct meter *meter, bool *supported)
{
	for (size_t n = 0; n < meter->nr_banks; n++) {
		const struct bank *bank = &meter->banks[n];
		struct upmc_reading readings[UPMC_MAX_EVENTS];

		if (read_bank(bank, UPMC_CPU_TOTAL, readings))
			return EXIT_FAILURE;
		for (unsigned int i = 0; i < bank->nr_events; i++)
			supported[bank->events[i]] |= readings[i].state != UPMC_STATE_UNSUPPORTED;
	}
	return 0;
}

const char *meter_why_unsupported(const struct meter *meter, const struct upmc_event *event)
{
	const struct upmc_set_opts opts = {
		.size = sizeof(opts),
		.flags = UPMC_SET_STOPPED | UPMC_SET_MULTIPLEX,
		.cpus = meter->options->cpus,
		.tid = counts_cpus(meter->options) || is_uncore(event) ? 0 : getpid(),
	};
	struct upmc_set *set = upmc_set_open_events(meter->device, &event, 1, &opts);

	upmc_set_close(set);
	return set ? "an event is not supported for that task" : upmc_error();
}
