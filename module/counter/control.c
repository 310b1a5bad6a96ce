// SPDX-License-Identifier: GPL-2.0-only
/* Starting, stopping, resetting and mending whole sets. */
#include <linux/perf_event.h>
#include <linux/smp.h>

#include "common/events.h"
#include "compat/perf.h"
#include "control.h"
#include "hotplug.h"
#include "refclock.h"
#include "slot.h"
#include "upkeep.h"

/*
 * Among pinned events perf prefers the older, and evicts the younger without a
 * word. So an event is enabled only while it is our youngest: one lock covers
 * both steps for all sets, and a set that starts again gets new events.
 */
static DEFINE_MUTEX(control_lock);

enum on_failure {
	GIVE_UP,	/* and leave the set as it was */
	CARRY_ON,	/* with the counters concerned marked as evicted */
};

static int blame_counter(struct kpmc_blame *blame, const struct kpmc_counter *counter, int err)
{
	if (blame->event < 0)
		*blame = (struct kpmc_blame){ .event = counter->index, .cpu = counter->cpu };
	return err;
}

static bool still_wanted(struct kpmc_set *set, struct kpmc_counter *counter,
			 unsigned int generation)
{
	lockdep_assert_held(&set->lock);
	return !set->closed && kpmc_counter_wants_event(counter) &&
	       (set->task || kpmc_online_since(counter->cpu, generation));
}

/* Creates the event without set->lock, so the CPU may come or go meanwhile. */
static int provide_event(struct kpmc_set *set, struct kpmc_counter *counter,
			 enum on_failure policy)
{
	unsigned int generation = set->task ? 0 : kpmc_cpu_generation(counter->cpu);
	struct kpmc_perf *perf;
	bool wanted;
	int err = 0;

	mutex_lock(&set->lock);
	wanted = still_wanted(set, counter, generation);
	mutex_unlock(&set->lock);
	if (!wanted)
		return 0;

	perf = kpmc_perf_create(set, &set->events[counter->index], counter->cpu,
				kpmc_counter_is_pinned(set, counter));

	mutex_lock(&set->lock);
	wanted = still_wanted(set, counter, generation);
	if (wanted)
		err = kpmc_counter_install(set, counter, perf);
	if (err && policy == CARRY_ON && set->running)
		kpmc_counter_evict(set, counter);
	mutex_unlock(&set->lock);
	if (!wanted)
		kpmc_perf_release(perf);
	return err;
}

static int provide_events(struct kpmc_set *set, enum on_failure policy, struct kpmc_blame *blame)
{
	int first_err = 0;

	lockdep_assert_held(&control_lock);
	kpmc_for_each_counter(set, counter) {
		int err = provide_event(set, counter, policy);

		if (err && !first_err)
			first_err = blame_counter(blame, counter, err);
		if (err && policy == GIVE_UP)
			break;
		cond_resched();
	}
	return first_err;
}

/* So that the first read costs what every other does. */
static void prove_paths(struct kpmc_set *set)
{
	if (set->task)
		kpmc_prove_paths(set);
	else
		on_each_cpu_mask(set->cpus, kpmc_prove_paths, set, true);
}

static bool is_paused(const struct kpmc_set *set, const struct kpmc_counter *counter)
{
	return set->hardware_pauses && kpmc_is_hardware(&set->events[counter->index]);
}

/* Makes every counter that has an event live, unless it is paused. */
static int activate(struct kpmc_set *set, enum on_failure policy, struct kpmc_blame *blame)
{
	int err = 0;

	lockdep_assert_held(&set->lock);
	kpmc_for_each_counter(set, counter)
		if (!is_paused(set, counter))
			kpmc_counter_arm(set, counter);
	kpmc_for_each_counter(set, counter) {
		if (!counter->armed || kpmc_counter_fits(counter))
			continue;
		err = blame_counter(blame, counter, -EBUSY);
		if (policy == CARRY_ON)
			kpmc_counter_evict(set, counter);
	}
	if (err && policy == GIVE_UP) {
		kpmc_for_each_counter(set, counter)
			kpmc_counter_disable(set, counter);
		return err;
	}

	kpmc_for_each_counter(set, counter)
		if (counter->armed)
			kpmc_counter_go_live(set, counter);
	kpmc_witness_start(set);
	set->running = true;
	prove_paths(set);
	return err;
}

bool kpmc_set_has_hardware(const struct kpmc_set *set)
{
	for (unsigned int i = 0; i < set->nr_events; i++)
		if (kpmc_is_hardware(&set->events[i]))
			return true;
	return false;
}

static void pause_hardware(struct kpmc_set *set)
{
	lockdep_assert_held(&control_lock);
	mutex_lock(&set->lock);
	set->hardware_pauses++;
	kpmc_for_each_counter(set, counter) {
		if (counter->live && is_paused(set, counter)) {
			kpmc_counter_disable(set, counter);
			kpmc_counter_freeze(set, counter);
			counter->has_gap = true;
		}
	}
	mutex_unlock(&set->lock);
}

static void resume_hardware(struct kpmc_set *set)
{
	lockdep_assert_held(&control_lock);
	mutex_lock(&set->lock);
	if (!--set->hardware_pauses && set->running)
		activate(set, CARRY_ON, &KPMC_NO_BLAME);
	mutex_unlock(&set->lock);
}

void kpmc_set_pause_hardware(struct kpmc_set *set)
{
	mutex_lock(&control_lock);
	pause_hardware(set);
	mutex_unlock(&control_lock);
}

void kpmc_set_resume_hardware(struct kpmc_set *set)
{
	mutex_lock(&control_lock);
	resume_hardware(set);
	mutex_unlock(&control_lock);
}

/* A close sets its flag before it takes control_lock, so it never misses this. */
static void displace(struct kpmc_set *set)
{
	if (!set->displaces || set->has_displaced || READ_ONCE(set->closed) ||
	    !(set->flags & KPMC_SET_MULTIPLEX) || !kpmc_set_has_hardware(set))
		return;
	pause_hardware(set->displaces);
	set->has_displaced = true;
}

void kpmc_set_stop_displacing(struct kpmc_set *set)
{
	mutex_lock(&control_lock);
	if (set->has_displaced)
		resume_hardware(set->displaces);
	set->has_displaced = false;
	mutex_unlock(&control_lock);
}

/* A task's events stay, for its children hang on them. */
static void retire_idle_pinned(struct kpmc_set *set)
{
	mutex_lock(&set->lock);
	kpmc_for_each_counter(set, counter)
		if (!set->task && counter->perf && !counter->live && !counter->evicted &&
		    kpmc_counter_is_pinned(set, counter))
			kpmc_counter_retire(set, counter, KPMC_ABSENT_OFFLINE);
	kpmc_queue_reap(set);
	mutex_unlock(&set->lock);
}

static int provide_and_activate(struct kpmc_set *set, enum on_failure policy,
				struct kpmc_blame *blame)
{
	int err = provide_events(set, policy, blame);
	int fit_err;

	if (err && policy == GIVE_UP)
		return err;
	mutex_lock(&set->lock);
	fit_err = set->closed ? -ENOENT : activate(set, policy, blame);
	mutex_unlock(&set->lock);
	return err ?: fit_err;
}

/* An event is supported if any CPU counts it, or none is online to ask. */
static int check_supported(struct kpmc_set *set, struct kpmc_blame *blame)
{
	unsigned long counted = 0, refused = 0;

	mutex_lock(&set->lock);
	kpmc_for_each_counter(set, counter) {
		if (counter->perf)
			counted |= BIT(counter->index);
		else if (counter->absence != KPMC_ABSENT_OFFLINE)
			refused |= BIT(counter->index);
	}
	mutex_unlock(&set->lock);

	if (!(refused & ~counted) || (set->flags & KPMC_SET_LENIENT))
		return 0;
	blame->event = __ffs(refused & ~counted);
	return -EOPNOTSUPP;
}

int kpmc_set_launch(struct kpmc_set *set, struct kpmc_blame *blame)
{
	int err;

	mutex_lock(&control_lock);
	err = provide_events(set, GIVE_UP, blame);
	if (!err)
		err = check_supported(set, blame);
	if (!err)
		err = kpmc_witness_create(set);
	if (!err && !(set->flags & KPMC_SET_STOPPED)) {
		displace(set);
		mutex_lock(&set->lock);
		err = activate(set, GIVE_UP, blame);
		mutex_unlock(&set->lock);
	}
	mutex_unlock(&control_lock);
	return err;
}

/* set->running changes under both locks, so either is enough to read it. */
int kpmc_set_start(struct kpmc_set *set, struct kpmc_blame *blame)
{
	int err = 0;

	mutex_lock(&control_lock);
	if (!set->running) {
		displace(set);
		retire_idle_pinned(set);
		err = provide_and_activate(set, GIVE_UP, blame);
	}
	mutex_unlock(&control_lock);
	return err;
}

int kpmc_set_stop(struct kpmc_set *set)
{
	int err;

	mutex_lock(&control_lock);
	mutex_lock(&set->lock);
	err = set->closed ? -ENOENT : 0;
	if (!err && set->running) {
		kpmc_epoch_begin(set, cpu_possible_mask);
		kpmc_witness_stop(set);
		/* All of them before any reading, to stop them close together. */
		kpmc_for_each_counter(set, counter)
			kpmc_counter_disable(set, counter);
		kpmc_for_each_counter(set, counter)
			kpmc_counter_freeze(set, counter);
		set->running = false;
		kpmc_epoch_end(set, cpu_possible_mask);
	}
	mutex_unlock(&set->lock);
	mutex_unlock(&control_lock);
	return err;
}

int kpmc_set_reset(struct kpmc_set *set, struct kpmc_blame *blame)
{
	int err;

	mutex_lock(&control_lock);
	mutex_lock(&set->lock);
	err = set->closed ? -ENOENT : 0;
	if (!err) {
		kpmc_epoch_begin(set, cpu_possible_mask);
		kpmc_for_each_counter(set, counter)
			kpmc_counter_zero(set, counter);
		if (set->running)
			kpmc_witness_start(set);
		kpmc_epoch_end(set, cpu_possible_mask);
	}
	mutex_unlock(&set->lock);

	/* Evicted counters get another try. */
	if (!err && set->running) {
		retire_idle_pinned(set);
		err = provide_and_activate(set, CARRY_ON, blame);
	}
	mutex_unlock(&control_lock);
	return err;
}

/* A running software event would take its new period to be used up already. */
static int change_rate(struct kpmc_counter *counter, u64 rate)
{
	struct perf_event *event = counter->perf->event;
	bool pause = counter->live && counter->perf->is_software;
	int err;

	/* perf_event_period() would call the driver that has gone. */
	if (kpmc_is_revoked(event))
		return -ENODEV;
	if (pause)
		perf_event_disable(event);
	err = perf_event_period(event, rate);
	if (pause)
		perf_event_enable(event);
	return err;
}

int kpmc_set_change_rate(struct kpmc_set *set, u64 rate)
{
	struct kpmc_sampling *sampling = set->sampling;
	/* A clock turns its frequency into a period when it is created. */
	bool is_clock_hz = sampling->is_frequency && kpmc_is_clock(set->events);
	int err = 0;

	mutex_lock(&control_lock);
	mutex_lock(&set->lock);
	kpmc_for_each_counter(set, counter)
		if (!err && counter->perf)
			err = change_rate(counter, is_clock_hz ? NSEC_PER_SEC / rate : rate);
	if (!err)
		sampling->rate = rate;
	mutex_unlock(&set->lock);
	mutex_unlock(&control_lock);
	return err;
}

/* A shared PMU can pass to another CPU when any CPU comes or goes. */
static void retire_if_moved(struct kpmc_set *set, struct kpmc_counter *counter)
{
	struct kpmc_perf *perf;

	mutex_lock(&set->lock);
	perf = counter->perf;
	mutex_unlock(&set->lock);

	/* @perf may be retired meanwhile, but reaping and closing both wait for us. */
	if (!perf || !kpmc_pmu_has_moved(perf->event, counter->cpu))
		return;
	mutex_lock(&set->lock);
	if (counter->perf == perf) {
		kpmc_epoch_begin(set, cpumask_of(counter->cpu));
		kpmc_counter_retire(set, counter, KPMC_ABSENT_ELSEWHERE);
		kpmc_epoch_end(set, cpumask_of(counter->cpu));
		kpmc_queue_reap(set);
	}
	mutex_unlock(&set->lock);
}

void kpmc_set_mend(struct kpmc_set *set)
{
	struct kpmc_blame blame = KPMC_NO_BLAME;

	mutex_lock(&control_lock);
	kpmc_for_each_counter(set, counter)
		retire_if_moved(set, counter);
	provide_events(set, CARRY_ON, &blame);
	mutex_lock(&set->lock);
	if (set->running && !set->closed) {
		kpmc_for_each_counter(set, counter)
			counter->has_gap |= counter->perf && !counter->live &&
					    !is_paused(set, counter);
		activate(set, CARRY_ON, &blame);
	}
	mutex_unlock(&set->lock);
	mutex_unlock(&control_lock);
}

void kpmc_set_take_retired(struct kpmc_set *set, struct list_head *list)
{
	mutex_lock(&control_lock);
	mutex_lock(&set->lock);
	list_splice_init(&set->retired, list);
	mutex_unlock(&set->lock);
	mutex_unlock(&control_lock);
}
