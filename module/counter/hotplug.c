// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf turns a CPU's events off for good when it goes offline, so each one is
 * retired with its totals kept, and replaced when the CPU returns.
 *
 * Creating or releasing a software or tracepoint event flips a static key,
 * which takes the hotplug lock. The callbacks leave that to a work item.
 */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/percpu.h>

#include "control.h"
#include "hotplug.h"
#include "registry.h"
#include "slot.h"

/* Odd while the CPU is online. */
static DEFINE_PER_CPU(unsigned int, cpu_generation);
static struct workqueue_struct *upkeep_queue;
static int hotplug_state;

unsigned int kpmc_cpu_generation(unsigned int cpu)
{
	return READ_ONCE(per_cpu(cpu_generation, cpu));
}

bool kpmc_online_since(unsigned int cpu, unsigned int generation)
{
	return (generation & 1) && kpmc_cpu_generation(cpu) == generation;
}

void kpmc_queue_upkeep(struct kpmc_set *set)
{
	lockdep_assert_held(&set->lock);
	if (!set->closed)
		queue_work(upkeep_queue, &set->upkeep);
}

/* A shared PMU can pass to another CPU when any CPU comes or goes. */
static void retire_if_moved(struct kpmc_set *set, struct kpmc_counter *counter)
{
	struct kpmc_perf *perf;

	mutex_lock(&set->lock);
	perf = counter->perf;
	mutex_unlock(&set->lock);

	/* Only this work item, or a close that waits for it, can release @perf. */
	if (!perf || kpmc_pmu_check_cpu(perf->event, counter->cpu) != -EREMOTE)
		return;
	mutex_lock(&set->lock);
	if (counter->perf == perf) {
		kpmc_epoch_begin(set, cpumask_of(counter->cpu));
		kpmc_counter_retire(set, counter, KPMC_ABSENT_ELSEWHERE);
		kpmc_epoch_end(set, cpumask_of(counter->cpu));
	}
	mutex_unlock(&set->lock);
}

void kpmc_upkeep(struct work_struct *work)
{
	struct kpmc_set *set = container_of(work, struct kpmc_set, upkeep);

	/* Let the hotplug finish: PMU drivers have callbacks of their own. */
	cpus_read_lock();
	cpus_read_unlock();

	kpmc_for_each_counter(set, counter)
		retire_if_moved(set, counter);
	kpmc_set_mend(set);
	kpmc_set_release_retired(set, KPMC_AFTER_READERS);
}

/* The CPU's own PMU needs no static key, so it counts before any task runs. */
static void resume_cpu_event(struct kpmc_set *set, struct kpmc_counter *counter)
{
	const struct kpmc_event *spec = &set->events[counter->index];
	struct kpmc_perf *perf;

	if (!kpmc_is_cpu_event(spec) || !kpmc_counter_wants_event(counter))
		return;
	perf = kpmc_perf_create(set, spec, counter->cpu, kpmc_counter_is_pinned(set, counter));
	/* After an error, the work item tries again. */
	if (kpmc_counter_install(set, counter, perf) || !counter->perf || !set->running)
		return;
	kpmc_counter_arm(set, counter);
	if (kpmc_counter_fits(counter))
		kpmc_counter_go_live(set, counter);
	else
		kpmc_counter_evict(set, counter);
}

static void follow_cpu(struct kpmc_set *set, unsigned int cpu)
{
	bool online = kpmc_cpu_generation(cpu) & 1;
	struct kpmc_counter *counters = kpmc_counters_on(set, cpu);

	if (set->task)
		return;
	mutex_lock(&set->lock);
	if (counters && online) {
		for (unsigned int i = 0; i < set->nr_events; i++)
			resume_cpu_event(set, &counters[i]);
		kpmc_prove_paths(set);
	} else if (counters) {
		kpmc_epoch_begin(set, cpumask_of(cpu));
		for (unsigned int i = 0; i < set->nr_events; i++)
			kpmc_counter_retire(set, &counters[i], KPMC_ABSENT_OFFLINE);
		kpmc_epoch_end(set, cpumask_of(cpu));
	}
	kpmc_queue_upkeep(set);
	mutex_unlock(&set->lock);
}

/* Runs on @cpu: after perf's callback on the way up, and before it going down. */
static int cpu_came_or_went(unsigned int cpu)
{
	WRITE_ONCE(per_cpu(cpu_generation, cpu), kpmc_cpu_generation(cpu) + 1);
	kpmc_registry_for_each(follow_cpu, cpu);
	return 0;
}

int kpmc_hotplug_init(void)
{
	upkeep_queue = alloc_workqueue("kpmc", WQ_UNBOUND | WQ_HIGHPRI, 0);
	if (!upkeep_queue)
		return -ENOMEM;
	hotplug_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "perf/kpmc:online",
					  cpu_came_or_went, cpu_came_or_went);
	if (hotplug_state < 0) {
		destroy_workqueue(upkeep_queue);
		return hotplug_state;
	}
	return 0;
}

void kpmc_hotplug_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
	destroy_workqueue(upkeep_queue);
}
