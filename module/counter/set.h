/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Locks, outermost first:
 *
 *	control_lock	start, stop, reset, and creating events for them
 *	  the CPU hotplug lock and the tracer's locks, which perf takes to
 *	  create or release software and tracepoint events
 *	    the registry's lock
 *	      set->lock
 *		perf's context locks
 *
 * Hence no such event is created or released under set->lock. That lets
 * hotplug callbacks and uprobe handlers take it.
 *
 * A task's perf context ranks above the hotplug lock, because forks and exits
 * create and release events under it. So the lock of a set on a task does too:
 * it has a class of its own, and hotplug never takes it.
 */
#ifndef KPMC_COUNTER_SET_H
#define KPMC_COUNTER_SET_H

#include <linux/cpumask.h>
#include <linux/kpmc.h>
#include <linux/kref.h>
#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/seqlock.h>
#include <linux/workqueue.h>

#include "counter.h"

struct file;
struct kpmc_slot;
struct perf_sample_data;

/* What makes a set's events overflow. It is their handler's context. */
struct kpmc_sampling {
	void (*on_overflow)(struct perf_event *event, struct perf_sample_data *data,
			    struct pt_regs *regs);
	u64 rate;		/* changes under both control_lock and set->lock */
	bool is_frequency;
};

struct kpmc_set {
	/* Constant once open. All that kpmc_read() touches comes first. */
	struct kpmc_slot __percpu *slots;	/* nr_events on each CPU */
	unsigned int nr_events;
	unsigned int flags;			/* KPMC_SET_* */
	seqcount_t __percpu *epoch;		/* moves when counts stop being comparable */
	u64 id;
	struct task_struct *task;		/* or NULL, for a set on CPUs */
	struct kpmc_event *events;		/* and after them, the alternatives */
	unsigned int nr_alternatives;
	struct kpmc_sampling *sampling;		/* or NULL; outlives the close */
	struct kpmc_counter *counters;		/* by CPU, then by event */
	unsigned int nr_counters;
	enum kpmc_owner owner;
	const struct file *file;		/* for KPMC_OWNER_FILE; only compared */
	struct kpmc_set *displaces;		/* as in the request; or NULL */
	cpumask_var_t cpus;			/* empty for a task's set */
	char name[KPMC_NAME_SIZE];

	/* Protects the counters, what they publish in the slots, and these. */
	struct mutex lock ____cacheline_aligned;
	bool running;
	bool closed;
	bool has_displaced;			/* under control_lock alone */
	unsigned int hardware_pauses;		/* changes under control_lock too */
	struct list_head retired;		/* kpmc_perf that readers may still see */
	struct kpmc_perf *witness;
	u64 witness_base_ns;

	/* Under the registry's lock. */
	struct list_head node;
	bool visible;

	struct kref ref;			/* memory only: closing ends the counting */
	struct work_struct mend_work;
	struct work_struct reap_work;		/* apart, because releasing is slow */
};

/* Which counter a failure is about. Either may be -1. */
struct kpmc_blame {
	int event;
	int cpu;
};

#define KPMC_NO_BLAME ((struct kpmc_blame){ .event = -1, .cpu = -1 })

struct kpmc_request {
	const char *name;			/* NULL to have one made up */
	const struct kpmc_event *events;
	unsigned int nr_events;
	/* Each stands in for the events of its label, on a CPU that cannot count those. */
	const struct kpmc_event *alternatives;
	unsigned int nr_alternatives;
	struct kpmc_opts opts;
	enum kpmc_owner owner;
	const struct file *file;
	struct kpmc_sampling *sampling;
	/* If this one can be multiplexed, that one's hardware pauses from its start to its close. */
	struct kpmc_set *displaces;
	bool hidden;				/* it takes its name, but lookups pass it by */
};

#define kpmc_for_each_counter(set, counter)					\
	for (struct kpmc_counter *counter = (set)->counters;			\
	     counter < (set)->counters + (set)->nr_counters; counter++)

/* The nr_events counters on @cpu, or NULL if the set does not cover it. */
static inline struct kpmc_counter *kpmc_counters_on(const struct kpmc_set *set, unsigned int cpu)
{
	if (cpu >= nr_cpu_ids || !cpumask_test_cpu(cpu, set->cpus))
		return NULL;
	return &set->counters[bitmap_weight(cpumask_bits(set->cpus), cpu) * set->nr_events];
}

/*
 * perf_event_enable() and perf_event_disable() do not reach an event's
 * children, and enabling would forestall the exec. Such events are left alone,
 * and stopping only freezes their totals.
 */
static inline bool kpmc_runs_free(const struct kpmc_set *set)
{
	return set->flags & (KPMC_SET_INHERIT | KPMC_SET_ON_EXEC);
}

/* Whether kpmc_read() may still be looking at an event that was unpublished. */
enum kpmc_when {
	KPMC_AT_ONCE,
	KPMC_AFTER_READERS,
};

/* Returns a reference for the caller; the registry keeps one until the close. */
struct kpmc_set *kpmc_set_open(const struct kpmc_request *request, struct kpmc_blame *blame);
/* Returns -ENOENT if someone else closed it first. */
int kpmc_set_close(struct kpmc_set *set, enum kpmc_when when);
void kpmc_set_put(struct kpmc_set *set);
/* The type of the core PMU that counts for it on @cpu; 0 if none does; or -ENODEV if offline. */
int kpmc_set_core_pmu(struct kpmc_set *set, unsigned int cpu);

#endif
