// SPDX-License-Identifier: GPL-2.0-only
/*
 * Everything that changes a whole set: starting, stopping, resetting, and restoring its
 * events after a hotplug. What a hotplug callback may not do is left to work items here.
 */
#include <linux/cpu.h>
#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <linux/smp.h>

#include "common/events.h"
#include "compat/perf.h"
#include "control.h"
#include "counter.h"
#include "event.h"
#include "read_atomic.h"
#include "refclock.h"

/*
 * When pinned events do not all fit, perf keeps the older ones and silently evicts the
 * younger. To be the one that fails, and never evict another set, an event must be our
 * youngest when it is enabled. So this lock covers both creating and enabling, for all
 * sets, and a set that starts again gets new events.
 */
static DEFINE_MUTEX(control_lock);

static struct workqueue_struct *workqueue;

/* It goes up each time that the CPU comes or goes, and is odd while the CPU is online. */
static DEFINE_PER_CPU(unsigned int, cpu_generation);

static unsigned int generation_of(unsigned int cpu)
{
	return READ_ONCE(per_cpu(cpu_generation, cpu));
}

void kpmc_cpu_toggle(unsigned int cpu)
{
	WRITE_ONCE(per_cpu(cpu_generation, cpu), generation_of(cpu) + 1);
}

bool kpmc_cpu_is_up(unsigned int cpu)
{
	return generation_of(cpu) & 1;
}

enum on_failure {
	GIVE_UP,	/* and leave the set as it was */
	CARRY_ON,	/* with the counters concerned marked as evicted */
};

static int note_culprit(struct kpmc_culprit *culprit, const struct kpmc_counter *counter, int err)
{
	if (culprit->event < 0)
		*culprit = (struct kpmc_culprit){ .event = counter->index, .cpu = counter->cpu };
	return err;
}

static bool still_wanted(struct kpmc_set *set, struct kpmc_counter *counter,
			 unsigned int generation)
{
	lockdep_assert_held(&set->lock);
	return !set->closed && kpmc_counter_wants_event(counter) &&
	       (set->task || ((generation & 1) && generation_of(counter->cpu) == generation));
}

/* Creates the event without set->lock, so the CPU may come or go meanwhile. */
static int provide_event(struct kpmc_set *set, struct kpmc_counter *counter,
			 enum on_failure policy)
{
	unsigned int generation = set->task ? 0 : generation_of(counter->cpu);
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

static int provide_events(struct kpmc_set *set, enum on_failure policy,
			  struct kpmc_culprit *culprit)
{
	int first_err = 0;

	lockdep_assert_held(&control_lock);
	kpmc_for_each_counter(set, counter) {
		int err = provide_event(set, counter, policy);

		if (err && !first_err)
			first_err = note_culprit(culprit, counter, err);
		if (err && policy == GIVE_UP)
			break;
		cond_resched();
	}
	return first_err;
}

/* Choosing a path is slow, so it is done here and not in the user's first read. */
static void prove_paths(struct kpmc_set *set)
{
	if (set->task)
		kpmc_prove_paths(set);
	else
		on_each_cpu_mask(set->cpus, kpmc_prove_paths, set, true);
}

/* Makes every counter that has an event live, unless it is paused. */
static int activate(struct kpmc_set *set, enum on_failure policy, struct kpmc_culprit *culprit)
{
	int err = 0;

	lockdep_assert_held(&set->lock);
	kpmc_for_each_counter(set, counter)
		if (!kpmc_counter_is_paused(set, counter))
			kpmc_counter_arm(set, counter);
	kpmc_for_each_counter(set, counter) {
		if (!counter->armed || kpmc_counter_fits(counter))
			continue;
		err = note_culprit(culprit, counter, -EBUSY);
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
	kpmc_refclock_start(set);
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
		if (counter->live && kpmc_counter_is_paused(set, counter)) {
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
		activate(set, CARRY_ON, &KPMC_NO_CULPRIT);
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

/* A close sets set->closed before it takes control_lock, so it cannot miss a pause made here. */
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

/*
 * Makes way for younger events: see control_lock. The events of a set on a task are kept,
 * because its children inherit them.
 */
static void retire_idle_pinned(struct kpmc_set *set)
{
	mutex_lock(&set->lock);
	kpmc_for_each_counter(set, counter)
		if (!set->task && counter->perf && !counter->live && !counter->evicted &&
		    kpmc_counter_is_pinned(set, counter))
			kpmc_counter_retire(set, counter, KPMC_ABSENT_OFFLINE);
	kpmc_queue_release(set);
	mutex_unlock(&set->lock);
}

static int provide_and_activate(struct kpmc_set *set, enum on_failure policy,
				struct kpmc_culprit *culprit)
{
	int err = provide_events(set, policy, culprit);
	int fit_err;

	if (err && policy == GIVE_UP)
		return err;
	mutex_lock(&set->lock);
	fit_err = set->closed ? -ENOENT : activate(set, policy, culprit);
	mutex_unlock(&set->lock);
	return err ?: fit_err;
}

/* An event is supported if any CPU counts it, or none is online to ask. */
static int check_supported(struct kpmc_set *set, struct kpmc_culprit *culprit)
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
	culprit->event = __ffs(refused & ~counted);
	return -EOPNOTSUPP;
}

int kpmc_set_init_events(struct kpmc_set *set, struct kpmc_culprit *culprit)
{
	int err;

	mutex_lock(&control_lock);
	err = provide_events(set, GIVE_UP, culprit);
	if (!err)
		err = check_supported(set, culprit);
	if (!err)
		err = kpmc_refclock_create(set);
	if (!err && !(set->flags & KPMC_SET_STOPPED)) {
		displace(set);
		mutex_lock(&set->lock);
		err = activate(set, GIVE_UP, culprit);
		mutex_unlock(&set->lock);
	}
	mutex_unlock(&control_lock);
	return err;
}

/* set->running changes under both locks, so either is enough to read it. */
int kpmc_set_start(struct kpmc_set *set, struct kpmc_culprit *culprit)
{
	int err = 0;

	mutex_lock(&control_lock);
	if (!set->running) {
		displace(set);
		retire_idle_pinned(set);
		err = provide_and_activate(set, GIVE_UP, culprit);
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
		kpmc_refclock_stop(set);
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

int kpmc_set_reset(struct kpmc_set *set, struct kpmc_culprit *culprit)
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
			kpmc_refclock_start(set);
		kpmc_epoch_end(set, cpu_possible_mask);
	}
	mutex_unlock(&set->lock);

	/* Evicted counters get another try. */
	if (!err && set->running) {
		retire_idle_pinned(set);
		err = provide_and_activate(set, CARRY_ON, culprit);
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

	/* @perf may be retired meanwhile, but neither release_work nor a close frees it yet. */
	if (!perf || !kpmc_pmu_has_moved(perf->event, counter->cpu))
		return;
	mutex_lock(&set->lock);
	if (counter->perf == perf) {
		kpmc_epoch_begin(set, cpumask_of(counter->cpu));
		kpmc_counter_retire(set, counter, KPMC_ABSENT_ELSEWHERE);
		kpmc_epoch_end(set, cpumask_of(counter->cpu));
		kpmc_queue_release(set);
	}
	mutex_unlock(&set->lock);
}

/* Gives new events to the counters that lost theirs in a hotplug, as far as it can. */
static void restore_events(struct work_struct *work)
{
	struct kpmc_set *set = container_of(work, struct kpmc_set, restore_work);
	struct kpmc_culprit culprit = KPMC_NO_CULPRIT;

	/* Wait for the hotplug to finish, since PMU drivers have callbacks of their own. */
	cpus_read_lock();
	cpus_read_unlock();

	mutex_lock(&control_lock);
	kpmc_for_each_counter(set, counter)
		retire_if_moved(set, counter);
	provide_events(set, CARRY_ON, &culprit);
	mutex_lock(&set->lock);
	if (set->running && !set->closed) {
		kpmc_for_each_counter(set, counter)
			counter->has_gap |= counter->perf && !counter->live &&
					    !kpmc_counter_is_paused(set, counter);
		activate(set, CARRY_ON, &culprit);
	}
	mutex_unlock(&set->lock);
	mutex_unlock(&control_lock);
}

static void release_retired(struct work_struct *work)
{
	struct kpmc_set *set = container_of(work, struct kpmc_set, release_work);
	LIST_HEAD(retired);

	/* control_lock keeps retire_if_moved() from looking at an event that is freed. */
	mutex_lock(&control_lock);
	mutex_lock(&set->lock);
	list_splice_init(&set->retired, &retired);
	mutex_unlock(&set->lock);
	mutex_unlock(&control_lock);

	/* kpmc_read() may still be looking at them. */
	synchronize_rcu();
	kpmc_perf_release_all(&retired);
}

void kpmc_set_init_work(struct kpmc_set *set)
{
	INIT_WORK(&set->restore_work, restore_events);
	INIT_WORK(&set->release_work, release_retired);
}

void kpmc_queue_restore(struct kpmc_set *set)
{
	lockdep_assert_held(&set->lock);
	if (!set->closed)
		queue_work(workqueue, &set->restore_work);
}

void kpmc_queue_release(struct kpmc_set *set)
{
	lockdep_assert_held(&set->lock);
	if (!set->closed && !list_empty(&set->retired))
		queue_work(workqueue, &set->release_work);
}

int kpmc_control_init(void)
{
	/* It has a high priority because a returning CPU goes uncounted until its work has run. */
	workqueue = alloc_workqueue("kpmc", WQ_UNBOUND | WQ_HIGHPRI, 0);
	return workqueue ? 0 : -ENOMEM;
}

void kpmc_control_exit(void)
{
	destroy_workqueue(workqueue);
}
