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
 * The witness is one more event on the task, which always counts. An event that was
 * enabled for less time than the witness has lost some.
 */
#include <linux/perf_event.h>

#include "refclock.h"
#include "set.h"

static const struct kpmc_counter *first_on_hardware(const struct kpmc_set *set, bool pinned)
{
	kpmc_for_each_counter(set, counter)
		if (counter->perf && !counter->perf->is_software &&
		    counter->perf->event->attr.pinned == pinned)
			return counter;
	return NULL;
}

int kpmc_witness_create(struct kpmc_set *set)
{
	static const struct kpmc_event dummy = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
	};
	const struct kpmc_counter *pinned = set->task ? first_on_hardware(set, true) : NULL;
	const struct kpmc_counter *counter = pinned;
	struct kpmc_perf *witness;

	if (!counter && (set->flags & KPMC_SET_INHERIT))
		counter = first_on_hardware(set, false);
	if (!counter)
		return 0;
	witness = kpmc_perf_create_witness(set, &dummy);
	/*
	 * Where software events have a context of their own, they have their
	 * own clock too. Those kernels lose only pinned events' time. An unpinned
	 * twin does as well, and takes a hardware counter only when one is spare.
	 */
	if (!IS_ERR(witness) && witness->event->ctx != counter->perf->event->ctx) {
		kpmc_perf_release(witness);
		if (!pinned)
			return 0;
		witness = kpmc_perf_create_witness(set, &set->events[pinned->index]);
	}
	if (IS_ERR(witness))
		return PTR_ERR(witness);
	set->witness = witness;
	return 0;
}

static u64 enabled_ns(struct kpmc_set *set)
{
	u64 enabled, running;

	lockdep_assert_held(&set->lock);
	perf_event_read_value(set->witness->event, &enabled, &running);
	return enabled;
}

void kpmc_witness_start(struct kpmc_set *set)
{
	if (!set->witness)
		return;
	if (!kpmc_runs_free(set))
		perf_event_enable(set->witness->event);
	set->witness_base_ns = enabled_ns(set);
}

void kpmc_witness_stop(struct kpmc_set *set)
{
	if (set->witness && !kpmc_runs_free(set))
		perf_event_disable(set->witness->event);
}

u64 kpmc_witness_elapsed_ns(struct kpmc_set *set, const struct perf_event *event)
{
	if (!set->witness || event->ctx != set->witness->event->ctx)
		return 0;
	return enabled_ns(set) - set->witness_base_ns;
}

/* Live or not, because a stop freezes them one after another. */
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

/* No event has run for longer than its task was on that type, so this is never too much. */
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
