// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf turns a CPU's events off for good when it goes offline, so each one is
 * retired with its totals kept, and replaced when the CPU returns.
 *
 * Creating or releasing a software or tracepoint event flips a static key,
 * which takes the hotplug lock. The callbacks leave that to work items.
 */
#include <linux/cpuhotplug.h>

#include "common/events.h"
#include "control.h"
#include "counter.h"
#include "event.h"
#include "hotplug.h"
#include "read_atomic.h"
#include "registry.h"

static int hotplug_state;

/* The CPU's own PMU needs no static key, so it counts before any task runs. */
static void resume_cpu_event(struct kpmc_set *set, struct kpmc_counter *counter)
{
	const struct kpmc_event *spec = &set->events[counter->index];
	struct kpmc_perf *perf;

	/* Creating any other kind of event takes locks that a hotplug callback must not. */
	if (!kpmc_is_cpu_event(spec) || !kpmc_counter_wants_event(counter))
		return;
	perf = kpmc_perf_create(set, spec, counter->cpu, kpmc_counter_is_pinned(set, counter));
	/* After an error, the work item tries again. */
	if (kpmc_counter_install(set, counter, perf) || !counter->perf || !set->running ||
	    kpmc_counter_is_paused(set, counter))
		return;
	kpmc_counter_arm(set, counter);
	if (kpmc_counter_fits(counter))
		kpmc_counter_go_live(set, counter);
	else
		kpmc_counter_evict(set, counter);
}

static void follow_cpu(struct kpmc_set *set, unsigned int cpu)
{
	bool online = kpmc_cpu_is_up(cpu);
	struct kpmc_counter *counters = kpmc_counters_on(set, cpu);

	if (set->task)
		return;
	mutex_lock(&set->lock);
	if (counters && online) {
		for (unsigned int i = 0; i < set->nr_events; i++) {
			resume_cpu_event(set, &counters[i]);
			if (set->running && kpmc_counter_wants_event(&counters[i]))
				counters[i].has_gap = true;
		}
		kpmc_prove_paths(set);
	} else if (counters) {
		kpmc_epoch_begin(set, cpumask_of(cpu));
		for (unsigned int i = 0; i < set->nr_events; i++)
			kpmc_counter_retire(set, &counters[i], KPMC_ABSENT_OFFLINE);
		kpmc_epoch_end(set, cpumask_of(cpu));
	}
	kpmc_queue_restore(set);
	kpmc_queue_release(set);
	mutex_unlock(&set->lock);
}

/* Runs on @cpu: after perf's callback on the way up, and before it going down. */
static int cpu_came_or_went(unsigned int cpu)
{
	kpmc_cpu_toggle(cpu);
	kpmc_registry_for_each(follow_cpu, cpu);
	return 0;
}

int kpmc_hotplug_init(void)
{
	int err = kpmc_control_init();

	if (err)
		return err;
	hotplug_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "perf/kpmc:online",
					  cpu_came_or_went, cpu_came_or_went);
	if (hotplug_state < 0) {
		kpmc_control_exit();
		return hotplug_state;
	}
	return 0;
}

void kpmc_hotplug_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
	kpmc_control_exit();
}
