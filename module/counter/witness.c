// SPDX-License-Identifier: GPL-2.0-only
/*
 * When a task's pinned event is evicted, its clocks stop with its count. The
 * error state is overwritten when the task exits, and a child's is never shown
 * at all, so a short count would look whole.
 *
 * The witness is one more event on the task, which cannot be evicted. A pinned
 * event that was enabled for less time than the witness has missed something.
 */
#include <linux/perf_event.h>

#include "set.h"
#include "witness.h"

static const struct kpmc_counter *first_evictable(const struct kpmc_set *set)
{
	kpmc_for_each_counter(set, counter)
		if (counter->perf && counter->perf->event->attr.pinned &&
		    !counter->perf->is_software)
			return counter;
	return NULL;
}

int kpmc_witness_create(struct kpmc_set *set)
{
	static const struct kpmc_event dummy = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
	};
	const struct kpmc_counter *counter = set->task ? first_evictable(set) : NULL;
	struct kpmc_perf *witness;

	if (!counter)
		return 0;
	witness = kpmc_perf_create_witness(set, &dummy);
	/*
	 * Where software events have a context of their own, they have their
	 * own clock too. An unpinned twin does as well, and takes a hardware
	 * counter only when one is spare.
	 */
	if (!IS_ERR(witness) && witness->event->ctx != counter->perf->event->ctx) {
		kpmc_perf_release(witness);
		witness = kpmc_perf_create_witness(set, &set->events[counter->index]);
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
	if (!set->witness || !event->attr.pinned || event->ctx != set->witness->event->ctx)
		return 0;
	return enabled_ns(set) - set->witness_base_ns;
}
