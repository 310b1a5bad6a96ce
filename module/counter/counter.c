// SPDX-License-Identifier: GPL-2.0-only
/*
 * The life of one counter. Each step needs set->lock.
 *
 *	install -> arm -> go_live -> disable -> freeze -> retire
 *		    ^----------------------------'
 *
 * install	gives it a perf event, which is disabled
 * arm		enables that. perf may find no register for it, and reports no error.
 * go_live	lets readers see it, once the caller has checked that it fits
 * disable	stops the event
 * freeze	moves its count into the totals that the counter keeps
 * retire	takes the event away, for a work item to release after a grace period
 *
 * A pinned event that loses its register is evicted, and has no count until a reset.
 */
#include <linux/percpu.h>
#include <linux/perf_event.h>

#include "common/events.h"
#include "compat/perf.h"
#include "counter.h"
#include "refclock.h"

/* A task's counter is published on every CPU that the task may come to. */
static const struct cpumask *slot_cpus(const struct kpmc_counter *counter)
{
	return counter->cpu < 0 ? cpu_possible_mask : cpumask_of(counter->cpu);
}

static int unreadable_because(const struct kpmc_counter *counter)
{
	if (counter->evicted)
		return -EBUSY;
	if (!counter->perf)
		return counter->absence == KPMC_ABSENT_OFFLINE ? -ENODEV : -EOPNOTSUPP;
	return counter->live ? -EOPNOTSUPP : -ENODATA;
}

static void publish_slot(struct kpmc_slot *slot, const struct kpmc_counter *counter,
			 enum kpmc_path path)
{
	if (path == KPMC_PATH_NONE) {
		WRITE_ONCE(slot->error, unreadable_because(counter));
		/* Pairs with kpmc_slot_event(). rcu_assign_pointer() would not order a NULL. */
		smp_store_release((struct perf_event __force **)&slot->event, NULL);
		/* Pairs with allow_fast_reads(). */
		smp_mb();
		WRITE_ONCE(slot->fast_event, &kpmc_no_event);
		return;
	}
	WRITE_ONCE(slot->offset, counter->kept.count - counter->base.count);
	if (rcu_access_pointer(slot->event))
		return;
	WRITE_ONCE(slot->fast_cpu, KPMC_NOT_FAST);
	WRITE_ONCE(slot->path, path);
	rcu_assign_pointer(slot->event, counter->perf->event);
}

/* Makes kpmc_read() agree with the counter's state. */
static void publish(struct kpmc_set *set, struct kpmc_counter *counter)
{
	enum kpmc_path path = counter->live ? counter->perf->path : KPMC_PATH_NONE;
	int cpu;

	for_each_cpu(cpu, slot_cpus(counter))
		publish_slot(per_cpu_ptr(set->slots, cpu) + counter->index, counter, path);
}

void kpmc_epoch_begin(struct kpmc_set *set, const struct cpumask *cpus)
{
	int cpu;

	/* Readers never wait for the end, so the writer is free to sleep. */
	lockdep_assert_held(&set->lock);
	for_each_cpu(cpu, cpus)
		raw_write_seqcount_begin(per_cpu_ptr(set->epoch, cpu));
}

void kpmc_epoch_end(struct kpmc_set *set, const struct cpumask *cpus)
{
	int cpu;

	for_each_cpu(cpu, cpus)
		raw_write_seqcount_end(per_cpu_ptr(set->epoch, cpu));
}

bool kpmc_counter_is_pinned(const struct kpmc_set *set, const struct kpmc_counter *counter)
{
	return !(set->flags & KPMC_SET_MULTIPLEX) ||
	       (set->events[counter->index].flags & KPMC_EVENT_PINNED);
}

/* A pinned event never pauses, because on resuming it could evict a younger one. */
bool kpmc_counter_is_paused(const struct kpmc_set *set, const struct kpmc_counter *counter)
{
	return set->hardware_pauses && kpmc_is_hardware(&set->events[counter->index]) &&
	       !kpmc_counter_is_pinned(set, counter);
}

bool kpmc_counter_wants_event(const struct kpmc_counter *counter)
{
	return !counter->perf && !counter->evicted && counter->absence != KPMC_ABSENT_UNSUPPORTED;
}

/*
 * Takes the result of kpmc_perf_create(). A counter that its CPU cannot have
 * is recorded as such; any other error is returned.
 */
int kpmc_counter_install(struct kpmc_set *set, struct kpmc_counter *counter,
			 struct kpmc_perf *perf)
{
	lockdep_assert_held(&set->lock);
	switch (PTR_ERR_OR_ZERO(perf)) {
	case 0:
		counter->perf = perf;
		break;
	case -EOPNOTSUPP:
		counter->absence = KPMC_ABSENT_UNSUPPORTED;
		break;
	case -EREMOTE:
		counter->absence = KPMC_ABSENT_ELSEWHERE;
		break;
	default:
		return PTR_ERR(perf);
	}
	/* A CPU that cannot count the event has missed nothing by waiting for it. */
	if (IS_ERR(perf))
		counter->has_gap = false;
	publish(set, counter);
	return 0;
}

/* Keeps the totals. The event goes on a list, since it cannot be released under set->lock. */
void kpmc_counter_retire(struct kpmc_set *set, struct kpmc_counter *counter,
			 enum kpmc_absence absence)
{
	lockdep_assert_held(&set->lock);
	if (counter->live && !set->closed) {
		kpmc_counter_disable(set, counter);
		kpmc_counter_freeze(set, counter);
	}
	if (counter->perf)
		list_add_tail(&counter->perf->node, &set->retired);
	counter->perf = NULL;
	counter->live = false;
	counter->absence = absence;
	publish(set, counter);
}

static struct kpmc_totals read_event(struct perf_event *event)
{
	struct kpmc_totals totals;

	totals.count = perf_event_read_value(event, &totals.enabled_ns, &totals.running_ns);
	return totals;
}

/* Enables the event. What it counts is dropped unless it then goes live. */
void kpmc_counter_arm(struct kpmc_set *set, struct kpmc_counter *counter)
{
	lockdep_assert_held(&set->lock);
	if (!counter->perf || counter->live || counter->evicted)
		return;
	counter->base = read_event(counter->perf->event);
	if (!kpmc_is_always_enabled(set) || !kpmc_counter_fits(counter))
		perf_event_enable(counter->perf->event);
	counter->armed = true;
}

/* perf reports no error for a pinned event that finds no counter, or one that lost its PMU. */
bool kpmc_counter_fits(const struct kpmc_counter *counter)
{
	const struct perf_event *event = counter->perf->event;

	return READ_ONCE(event->state) != PERF_EVENT_STATE_ERROR && !kpmc_is_revoked(event);
}

void kpmc_counter_go_live(struct kpmc_set *set, struct kpmc_counter *counter)
{
	counter->armed = false;
	counter->live = true;
	publish(set, counter);
}

void kpmc_counter_disable(struct kpmc_set *set, struct kpmc_counter *counter)
{
	if ((counter->live || counter->armed) && !kpmc_is_always_enabled(set))
		perf_event_disable(counter->perf->event);
	counter->armed = false;
}

void kpmc_counter_freeze(struct kpmc_set *set, struct kpmc_counter *counter)
{
	counter->kept = kpmc_counter_totals(set, counter);
	counter->live = false;
	publish(set, counter);
}

/* The count has a hole of unknown size, so there is none until a reset. */
void kpmc_counter_evict(struct kpmc_set *set, struct kpmc_counter *counter)
{
	kpmc_counter_disable(set, counter);
	counter->evicted = true;
	counter->live = false;
	publish(set, counter);
}

void kpmc_counter_zero(struct kpmc_set *set, struct kpmc_counter *counter)
{
	lockdep_assert_held(&set->lock);
	/* An eviction that nobody has noticed yet must not outlast the reset. */
	if (counter->live && !kpmc_counter_fits(counter))
		counter->live = false;
	if (counter->live)
		counter->base = read_event(counter->perf->event);
	counter->kept = (struct kpmc_totals){};
	counter->evicted = false;
	counter->has_gap = false;
	publish(set, counter);
}

/* Whether a pinned event lacks time that its task did not spend on another core type. */
static bool has_hole(struct kpmc_set *set, const struct kpmc_counter *counter,
		     const struct kpmc_totals *since, u64 due_ns)
{
	return kpmc_counter_is_pinned(set, counter) && since->enabled_ns < due_ns &&
	       since->running_ns + kpmc_time_on_other_types_ns(set, counter) < due_ns;
}

/* perf tells nobody of an eviction, so this is also where one is noticed. */
struct kpmc_totals kpmc_counter_totals(struct kpmc_set *set, struct kpmc_counter *counter)
{
	struct kpmc_totals totals = counter->kept;
	struct kpmc_totals since;
	u64 due_ns;

	lockdep_assert_held(&set->lock);
	if (!counter->live)
		return totals;

	due_ns = kpmc_refclock_elapsed_ns(set, counter->perf->event);
	since = read_event(counter->perf->event);
	since.count -= counter->base.count;
	since.enabled_ns -= counter->base.enabled_ns;
	since.running_ns -= counter->base.running_ns;
	totals.count += since.count;
	totals.enabled_ns += max(since.enabled_ns, due_ns);
	totals.running_ns += since.running_ns;

	if (!kpmc_counter_fits(counter) || has_hole(set, counter, &since, due_ns)) {
		counter->kept = totals;
		kpmc_counter_evict(set, counter);
	}
	return totals;
}
