// SPDX-License-Identifier: GPL-2.0-only
/* The exports that open and control sets, and that open samplers. */
#include <linux/err.h>
#include <linux/export.h>
#include <linux/printk.h>
#include <linux/slab.h>

#include "control.h"
#include "open.h"
#include "parse.h"
#include "read_sleeping.h"
#include "registry.h"
#include "sampler.h"

/* The cause goes to the log, because a module whose init fails can show only an errno. */
static __printf(2, 3) void log_failure(const char *name, const char *fmt, ...)
{
	va_list args;
	struct va_format message = { .fmt = fmt, .va = &args };

	va_start(args, fmt);
	pr_err_ratelimited("set \"%*pE\": %pV\n", (int)strnlen(name, KPMC_NAME_SIZE), name,
			   &message);
	va_end(args);
}

static const char *reason(int err)
{
	switch (err) {
	case -EOPNOTSUPP:
		return "this machine cannot count it";
	case -EBUSY:
		return "no counter is free: use fewer events, or KPMC_SET_MULTIPLEX";
	case -EEXIST:
		return "the name is taken";
	case -ENAMETOOLONG:
		return "the name or a label is too long";
	case -E2BIG:
		return "more than " __stringify(KPMC_MAX_EVENTS) " events";
	case -ENOSPC:
		return "too many sets are open";
	case -ENXIO:
		return "a CPU in the mask cannot exist";
	case -ESRCH:
		return "the task has exited";
	case -ERANGE:
		return "the period is too short, or the frequency too high";
	case -EINVAL:
		return "no events, or a bad name, label, flag, rate or scope";
	default:
		return "cannot create the counter";
	}
}

static int parse_events(const char *name, const char *list, struct kpmc_event *events)
{
	struct kpmc_lexer lexer = { .next = list };
	struct kpmc_token token;
	int nr_events = 0;
	int more;

	while ((more = kpmc_next_token(&lexer, &token)) > 0) {
		int len = min_t(size_t, token.text.len, KPMC_LABEL_SIZE), err;

		if (nr_events == KPMC_MAX_EVENTS) {
			log_failure(name, "%s", reason(-E2BIG));
			return -E2BIG;
		}
		err = kpmc_parse_event(&token, &events[nr_events++]);
		if (err == -EINVAL)
			log_failure(name, "\"%*pE\": the modifiers are :u and :k", len,
				    token.text.start);
		else if (err)
			log_failure(name, "unknown event \"%*pE\"", len, token.text.start);
		if (err)
			return err;
	}
	if (more < 0)
		log_failure(name, "%s", lexer.error);
	return more ?: nr_events;
}

/**
 * kpmc_open_events() - open a set of events given by number
 * @name: as for kpmc_open()
 * @events: the events, of any PMU but the breakpoint, kprobe and uprobe ones
 * @nr_events: how many
 * @opts: as for kpmc_open()
 *
 * Context: Process context; may sleep. Not with the CPU hotplug lock held, nor
 * in a uprobe handler.
 * Return: as for kpmc_open().
 */
struct kpmc_set *kpmc_open_events(const char *name, const struct kpmc_event *events,
				  unsigned int nr_events, const struct kpmc_opts *opts)
{
	struct kpmc_request request = {
		.name = name,
		.events = events,
		.nr_events = nr_events,
		.owner = KPMC_OWNER_KERNEL,
	};
	struct kpmc_culprit culprit = KPMC_NO_CULPRIT;
	struct kpmc_set *set;

	if (opts)
		request.opts = *opts;
	set = kpmc_set_open(&request, &culprit);
	if (!IS_ERR(set))
		return set;

	name = name ?: "";
	if (culprit.event < 0)
		log_failure(name, "%s (%pe)", reason(PTR_ERR(set)), set);
	else
		log_failure(name, "event %d, \"%*pE\": %s (%pe)", culprit.event,
			    (int)strnlen(events[culprit.event].label, KPMC_LABEL_SIZE),
			    events[culprit.event].label, reason(PTR_ERR(set)), set);
	return set;
}
EXPORT_SYMBOL_GPL(kpmc_open_events);

/**
 * kpmc_open() - open a set of events given by name
 * @name: unique among all sets; letters, digits, '_', '.' and '-'. NULL to
 *	have one made up.
 * @events: up to KPMC_MAX_EVENTS of perf's generic and cache names or raw
 *	codes, as in "cycles,L1-dcache-load-misses:k,r11"
 * @opts: NULL for a running, pinned set on every CPU
 *
 * The cause of a failure is logged.
 *
 * Context: Process context; may sleep. Not with the CPU hotplug lock held, nor
 * in a uprobe handler.
 * Return: the set, or an ERR_PTR() of
 * * -ENOENT       - an event's name is unknown
 * * -EOPNOTSUPP   - none of the CPUs can count an event
 * * -EBUSY        - a pinned event found no free counter
 * * -EEXIST       - the name is taken
 * * -ENAMETOOLONG - the name does not fit KPMC_NAME_SIZE
 * * -E2BIG        - there are too many events
 * * -ENOSPC       - KPMC_MAX_SETS sets are open
 * * -ENXIO        - a CPU in the mask is not a possible one
 * * -ESRCH        - the task has exited
 * * -EINVAL       - the name, the list or the options are malformed
 * * -ENOMEM       - out of memory
 */
struct kpmc_set *kpmc_open(const char *name, const char *events, const struct kpmc_opts *opts)
{
	struct kpmc_event *parsed = kcalloc(KPMC_MAX_EVENTS, sizeof(*parsed), GFP_KERNEL_ACCOUNT);
	struct kpmc_set *set;
	int nr_events;

	if (!parsed)
		return ERR_PTR(-ENOMEM);
	nr_events = parse_events(name ?: "", events ?: "", parsed);
	set = nr_events < 0 ? ERR_PTR(nr_events) : kpmc_open_events(name, parsed, nr_events, opts);
	kfree(parsed);
	return set;
}
EXPORT_SYMBOL_GPL(kpmc_open);

/**
 * kpmc_sampler_open_event() - sample an event given by number
 * @name: as for kpmc_open()
 * @event: as for kpmc_open_events()
 * @opts: as for kpmc_sampler_open()
 *
 * Context: As for kpmc_open().
 * Return: as for kpmc_sampler_open().
 */
struct kpmc_sampler *kpmc_sampler_open_event(const char *name, const struct kpmc_event *event,
					     const struct kpmc_sampler_opts *opts)
{
	struct kpmc_sampler *sampler;

	sampler = kpmc_sampler_create(name, event, opts, NULL, &KPMC_NO_CULPRIT);
	if (IS_ERR(sampler))
		log_failure(name ?: "", "%s (%pe)", reason(PTR_ERR(sampler)), sampler);
	return sampler;
}
EXPORT_SYMBOL_GPL(kpmc_sampler_open_event);

/**
 * kpmc_sampler_open() - have a handler called every so many events
 * @name: as for kpmc_open(); samplers and sets share their names
 * @event: one event, as for kpmc_open()
 * @opts: the handler, and a period or a frequency. By default it is running and
 *	pinned on every CPU, those that come online later included.
 *
 * The cause of a failure is logged.
 *
 * Context: As for kpmc_open().
 * Return: the sampler, or an ERR_PTR() as for kpmc_open(). -ERANGE is for a frequency
 * over KPMC_MAX_FREQUENCY, a clock's period that comes to the same, a period of
 * under 10,000 cycles, instructions or branches, or on x86 a hardware event's of 1.
 */
struct kpmc_sampler *kpmc_sampler_open(const char *name, const char *event,
				       const struct kpmc_sampler_opts *opts)
{
	struct kpmc_event *parsed = kcalloc(KPMC_MAX_EVENTS, sizeof(*parsed), GFP_KERNEL_ACCOUNT);
	int nr = parsed ? parse_events(name ?: "", event ?: "", parsed) : -ENOMEM;
	struct kpmc_sampler *sampler = ERR_PTR(nr < 0 ? nr : -EINVAL);

	if (nr == 1)
		sampler = kpmc_sampler_open_event(name, parsed, opts);
	else if (nr >= 0)
		log_failure(name ?: "", "a sampler takes one event");
	kfree(parsed);
	return sampler;
}
EXPORT_SYMBOL_GPL(kpmc_sampler_open);

/**
 * kpmc_close() - release a set
 * @set: the set; NULL and error pointers are ignored
 *
 * Unregister the handlers that read it first. Those still running with
 * preemption or interrupts off are waited for.
 *
 * Context: As for kpmc_open().
 */
void kpmc_close(struct kpmc_set *set)
{
	if (IS_ERR_OR_NULL(set))
		return;
	kpmc_set_close(set, KPMC_AFTER_READERS);
	kpmc_set_put(set);
}
EXPORT_SYMBOL_GPL(kpmc_close);

/**
 * kpmc_start() - go on counting from where kpmc_stop() left off
 * @set: the set; nothing happens if it is running
 *
 * Context: As for kpmc_open().
 * Return: 0, or a negative errno with the set still stopped: -EBUSY if others
 * have taken the counters that its pinned events need.
 */
int kpmc_start(struct kpmc_set *set)
{
	return kpmc_set_start(set, &KPMC_NO_CULPRIT);
}
EXPORT_SYMBOL_GPL(kpmc_start);

/**
 * kpmc_stop() - stop counting, and keep the totals
 * @set: the set; nothing happens if it is stopped
 *
 * This frees the hardware counters, except those of a set opened with
 * KPMC_SET_INHERIT or KPMC_SET_ON_EXEC.
 *
 * Context: As for kpmc_open().
 */
void kpmc_stop(struct kpmc_set *set)
{
	kpmc_set_stop(set);
}
EXPORT_SYMBOL_GPL(kpmc_stop);

/**
 * kpmc_reset() - zero the counts and times, and revive evicted counters
 * @set: the set, running or not
 *
 * Context: As for kpmc_open().
 * Return: 0, or a negative errno if a counter is still evicted: -EBUSY when
 * there is no room for it. The others are reset all the same.
 */
int kpmc_reset(struct kpmc_set *set)
{
	return kpmc_set_reset(set, &KPMC_NO_CULPRIT);
}
EXPORT_SYMBOL_GPL(kpmc_reset);

static int read_or_say_why(struct kpmc_set *set, unsigned int index, int cpu,
			   struct kpmc_reading *reading)
{
	int err = index < set->nr_events ? kpmc_set_read(set, index, cpu, reading) : -EINVAL;

	if (err || (reading->flags & KPMC_READING_COUNTED))
		return err;
	switch (reading->state) {
	case KPMC_STATE_EVICTED:
		return -EBUSY;
	case KPMC_STATE_UNSUPPORTED:
		return -EOPNOTSUPP;
	case KPMC_STATE_OFFLINE:
		return -ENODEV;
	default:
		return -ENODATA;
	}
}

/**
 * kpmc_read_cpu() - read one event on any CPU, with perf_event_read_value()
 * @set: a set on CPUs
 * @index: the event's position in the set
 * @cpu: the CPU. An offline one keeps its last count, as a stopped set does.
 * @reading: gets the count, times and state. After the last four errors below
 *	it has the state and times, and no count.
 *
 * Context: Process context; may sleep. Safe in a uprobe handler.
 * Return:
 * * 0           - there is a count
 * * -EINVAL     - @index is out of range
 * * -ENXIO      - the set does not cover @cpu
 * * -ENODATA    - the counter has not run yet
 * * -ENODEV     - the CPU has been offline all along
 * * -EOPNOTSUPP - the CPU does not count the event
 * * -EBUSY      - the counter was evicted
 */
int kpmc_read_cpu(struct kpmc_set *set, unsigned int index, unsigned int cpu,
		  struct kpmc_reading *reading)
{
	return cpu < nr_cpu_ids ? read_or_say_why(set, index, cpu, reading) : -ENXIO;
}
EXPORT_SYMBOL_GPL(kpmc_read_cpu);

/**
 * kpmc_read_total() - read one event in all, with perf_event_read_value()
 * @set: the set
 * @index: the event's position in the set
 * @reading: gets the sum over the set's CPUs, or the count of its task and any
 *	inheriting children
 *
 * Context: Process context; may sleep. Safe in a uprobe handler for a set on
 * CPUs.
 * Return: as for kpmc_read_cpu(). One evicted counter makes it -EBUSY.
 */
int kpmc_read_total(struct kpmc_set *set, unsigned int index, struct kpmc_reading *reading)
{
	return read_or_say_why(set, index, KPMC_CPU_TOTAL, reading);
}
EXPORT_SYMBOL_GPL(kpmc_read_total);

/**
 * kpmc_nr_events() - count a set's events
 * @set: the set
 *
 * Context: Any.
 * Return: one more than the highest index.
 */
unsigned int kpmc_nr_events(const struct kpmc_set *set)
{
	return set->nr_events;
}
EXPORT_SYMBOL_GPL(kpmc_nr_events);

/**
 * kpmc_event_label() - name one event
 * @set: the set
 * @index: the event's position in the set
 *
 * Context: Any.
 * Return: a string that lasts as long as the set, or NULL if @index is out of
 * range.
 */
const char *kpmc_event_label(const struct kpmc_set *set, unsigned int index)
{
	return index < set->nr_events ? set->events[index].label : NULL;
}
EXPORT_SYMBOL_GPL(kpmc_event_label);
