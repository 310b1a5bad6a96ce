// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf can lose the time for which a task's event was enabled and did not count,
 * so that a short count would look whole:
 *
 * - When a pinned event is evicted, its clocks stop with its count. The error state
 *   is overwritten when the task exits, and a child's is never shown at all.
 * - Linux 7.3 adds an exiting child's times to its parent's without bringing them up
 *   to date, if the event is waiting for its turn or for its core type.
 *
 * The reference clock is one more event on the task, which never waits for a register. An
 * event that was enabled for less time than the reference clock has lost some.
 */
#include <linux/perf_event.h>

#include "event.h"
#include "refclock.h"

static const struct kpmc_counter *first_on_hardware(const struct kpmc_set *set, bool pinned)
{
	kpmc_for_each_counter(set, counter)
		if (counter->perf && !counter->perf->is_software &&
		    counter->perf->event->attr.pinned == pinned)
			return counter;
	return NULL;
}

int kpmc_refclock_create(struct kpmc_set *set)
{
	static const struct kpmc_event dummy = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
	};
	const struct kpmc_counter *pinned = set->task ? first_on_hardware(set, true) : NULL;
	const struct kpmc_counter *counter = pinned;
	struct kpmc_perf *refclock;

	if (!counter && (set->flags & KPMC_SET_INHERIT))
		counter = first_on_hardware(set, false);
	if (!counter)
		return 0;
	refclock = kpmc_perf_create_refclock(set, &dummy);
	/*
	 * Where software events have a context of their own, they have their
	 * own clock too. Those kernels lose only pinned events' time. An unpinned
	 * copy of the event serves there, and takes a register only when one is spare.
	 */
	if (!IS_ERR(refclock) && refclock->event->ctx != counter->perf->event->ctx) {
		kpmc_perf_release(refclock);
		if (!pinned)
			return 0;
		refclock = kpmc_perf_create_refclock(set, &set->events[pinned->index]);
	}
	if (IS_ERR(refclock))
		return PTR_ERR(refclock);
	set->refclock = refclock;
	return 0;
}

static u64 enabled_ns(struct kpmc_set *set)
{
	u64 enabled, running;

	lockdep_assert_held(&set->lock);
	perf_event_read_value(set->refclock->event, &enabled, &running);
	return enabled;
}

void kpmc_refclock_start(struct kpmc_set *set)
{
	if (!set->refclock)
		return;
	if (!kpmc_is_always_enabled(set))
		perf_event_enable(set->refclock->event);
	set->refclock_base_ns = enabled_ns(set);
}

void kpmc_refclock_stop(struct kpmc_set *set)
{
	if (set->refclock && !kpmc_is_always_enabled(set))
		perf_event_disable(set->refclock->event);
}

u64 kpmc_refclock_elapsed_ns(struct kpmc_set *set, const struct perf_event *event)
{
	if (!set->refclock || event->ctx != set->refclock->event->ctx)
		return 0;
	return enabled_ns(set) - set->refclock_base_ns;
}

/* This ignores counter->live, because a stop freezes the counters one after another. */
static u32 core_type_of(const struct kpmc_counter *counter)
{
	return counter->perf && !counter->evicted ? counter->perf->core_type : 0;
}

static u64 running_ns(const struct kpmc_counter *counter)
{
	u64 enabled, running;

	perf_event_read_value(counter->perf->event, &enabled, &running);
	return running - counter->base.running_ns;
}

/* An event runs only while its task is on its core type, so the sum is a lower bound. */
u64 kpmc_time_on_other_types_ns(struct kpmc_set *set, const struct kpmc_counter *counter)
{
	unsigned long taken = 0;
	u64 sum = 0;

	if (!counter->perf->core_type)
		return 0;
	kpmc_for_each_counter(set, first) {
		u32 type = core_type_of(first);
		u64 longest = 0;

		if (!type || type == counter->perf->core_type || (taken & BIT(first->index)))
			continue;
		kpmc_for_each_counter(set, other) {
			if (core_type_of(other) == type) {
				longest = max(longest, running_ns(other));
				taken |= BIT(other->index);
			}
		}
		sum += longest;
	}
	return sum;
}
