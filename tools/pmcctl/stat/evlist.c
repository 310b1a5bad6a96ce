// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "evlist.h"
#include "print/message.h"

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

static int open_batch(struct evlist *evlist, struct batch *batch, const struct upmc_set_opts *opts)
{
	const struct upmc_event *events[UPMC_MAX_EVENTS];

	for (unsigned int i = 0; i < batch->nr_events; i++)
		events[i] = upmc_events_get(evlist->events, batch->events[i]);
	batch->set = upmc_set_open_events(evlist->device, events, batch->nr_events, opts);
	if (!batch->set)
		return -errno;
	batch->last = xcalloc(count_places(batch->set) * batch->nr_events, sizeof(*batch->last));
	evlist->batches = grow_array(evlist->batches, evlist->nr_batches, sizeof(*evlist->batches));
	evlist->batches[evlist->nr_batches++] = *batch;
	batch->nr_events = 0;
	return 0;
}

/* The core types of one item are scaled together, and so share a batch. */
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
static int open_batches(struct evlist *evlist, choose_fn chosen, pid_t tid, uint32_t set_flags)
{
	const struct upmc_set_opts opts = {
		.size = sizeof(opts),
		.flags = set_flags | UPMC_SET_MULTIPLEX | UPMC_SET_LENIENT,
		.cpus = tid ? NULL : evlist->scope->cpus,
		.tid = tid,
	};
	struct batch batch = { .tid = tid };
	int err = 0;

	for (unsigned int i = 0; !err && i < upmc_events_count(evlist->events); i++) {
		if (!chosen(upmc_events_get(evlist->events, i)))
			continue;
		if (batch.nr_events &&
		    batch.nr_events + room_needed(evlist->events, i) > UPMC_MAX_EVENTS)
			err = open_batch(evlist, &batch, &opts);
		if (!err)
			batch.events[batch.nr_events++] = i;
	}
	return err || !batch.nr_events ? err : open_batch(evlist, &batch, &opts);
}

void evlist_close(struct evlist *evlist)
{
	for (size_t i = 0; i < evlist->nr_batches; i++) {
		upmc_set_close(evlist->batches[i].set);
		free(evlist->batches[i].last);
	}
	free(evlist->batches);
	evlist->batches = NULL;
	evlist->nr_batches = 0;
}

/*
 * A group is scheduled only when its task runs, which is too late to refuse one that does not
 * fit. So try the groups and pinned events on this thread first.
 */
static int try_groups(struct evlist *evlist)
{
	int err = open_batches(evlist, is_pinned_to_tasks, getpid(), 0);

	evlist_close(evlist);
	return err;
}

static int attach(pid_t tid, bool inherits, void *data)
{
	struct evlist *evlist = data;

	for (size_t i = 0; !inherits && i < evlist->nr_batches; i++)
		if (evlist->batches[i].tid == tid)
			return 0;
	return open_batches(evlist, is_for_tasks, tid,
			    UPMC_SET_STOPPED | (inherits ? UPMC_SET_INHERIT : 0));
}

static void detach_all(void *evlist)
{
	evlist_close(evlist);
}

int evlist_open(struct evlist *evlist, pid_t command)
{
	if (counts_cpus(evlist->scope))
		return open_batches(evlist, is_any, 0, UPMC_SET_STOPPED) ? pr_lib_err() : 0;
	if (try_groups(evlist))
		return pr_lib_err();
	if (counts_running_tasks(evlist->scope)) {
		if (attach_running_tasks(evlist->scope, attach, detach_all, evlist))
			return EXIT_FAILURE;
	} else if (open_batches(evlist, is_for_tasks, command,
				UPMC_SET_INHERIT | UPMC_SET_ON_EXEC)) {
		return pr_lib_err();
	}
	return open_batches(evlist, is_uncore, 0, UPMC_SET_STOPPED) ? pr_lib_err() : 0;
}

static int control(struct evlist *evlist, int (*action)(struct upmc_set *set))
{
	for (size_t i = 0; i < evlist->nr_batches; i++)
		if (action(evlist->batches[i].set))
			return pr_lib_err();
	return 0;
}

int evlist_start(struct evlist *evlist)
{
	return control(evlist, upmc_set_start);
}

int evlist_stop(struct evlist *evlist)
{
	return control(evlist, upmc_set_stop);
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

static int read_batch(const struct batch *batch, int cpu, struct upmc_reading *readings)
{
	return upmc_set_read(batch->set, cpu, readings, UPMC_MAX_EVENTS, sizeof(*readings)) < 0 ?
	       pr_lib_err() : 0;
}

int evlist_read(struct evlist *evlist, readings_fn fn, void *data)
{
	for (size_t n = 0; n < evlist->nr_batches; n++) {
		const struct batch *batch = &evlist->batches[n];
		struct upmc_reading *last = batch->last;
		/* A task's set has no CPU, which reads as its total. */
		int cpu = upmc_set_next_cpu(batch->set, -1);

		do {
			struct upmc_reading now[UPMC_MAX_EVENTS], deltas[UPMC_MAX_EVENTS];

			if (read_batch(batch, cpu, now))
				return EXIT_FAILURE;
			for (unsigned int i = 0; i < batch->nr_events; i++, last++) {
				deltas[i] = since(now[i], last);
				*last = now[i];
			}
			fn(batch, cpu, deltas, data);
			cpu = upmc_set_next_cpu(batch->set, cpu);
		} while (cpu >= 0);
	}
	return 0;
}

int evlist_find_supported(struct evlist *evlist, bool *supported)
{
	for (size_t n = 0; n < evlist->nr_batches; n++) {
		const struct batch *batch = &evlist->batches[n];
		struct upmc_reading readings[UPMC_MAX_EVENTS];

		if (read_batch(batch, UPMC_CPU_TOTAL, readings))
			return EXIT_FAILURE;
		for (unsigned int i = 0; i < batch->nr_events; i++)
			supported[batch->events[i]] |= readings[i].state != UPMC_STATE_UNSUPPORTED;
	}
	return 0;
}

const char *evlist_why_unsupported(const struct evlist *evlist, const struct upmc_event *event)
{
	const struct upmc_set_opts opts = {
		.size = sizeof(opts),
		.flags = UPMC_SET_STOPPED | UPMC_SET_MULTIPLEX,
		.cpus = evlist->scope->cpus,
		.tid = counts_cpus(evlist->scope) || is_uncore(event) ? 0 : getpid(),
	};
	struct upmc_set *set = upmc_set_open_events(evlist->device, &event, 1, &opts);

	upmc_set_close(set);
	return set ? "an event is not supported for that task" : upmc_error();
}
