/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Performance counters for kernel code, readable where it cannot sleep.
 * Each function is documented at its definition.
 */
#ifndef _LINUX_KPMC_H
#define _LINUX_KPMC_H

#include <linux/compiler_attributes.h>
#include <linux/jump_label.h>
#include <linux/types.h>
#include <uapi/linux/kpmc.h>

struct cpumask;
struct pt_regs;
struct task_struct;

/* A named list of events, counted on some CPUs or on one task. */
struct kpmc_set;

/**
 * struct kpmc_opts - how to open a set
 * @flags: KPMC_SET_*, except KPMC_SET_PERSIST
 * @cpus: the CPUs to count on, online or not; NULL for all
 * @task: the task to count in place of CPUs, or NULL
 *
 * Zero is the default of every field, future ones included: use a designated
 * initializer. Nothing here needs to outlive the call.
 */
struct kpmc_opts {
	unsigned int flags;
	const struct cpumask *cpus;
	struct task_struct *task;
};

/**
 * struct kpmc_snapshot - every event of a set, read back to back
 * @value: the counts, in the order of the set's events
 */
struct kpmc_snapshot {
	u64 value[KPMC_MAX_EVENTS];
	/* private: for kpmc_snapshot_diff() */
	u64 set_id;
	u64 uncounted_ns;
	unsigned int nr_values;
	unsigned int epoch;
	int cpu;
};

/* These may sleep. */
struct kpmc_set *kpmc_open(const char *name, const char *events,
			   const struct kpmc_opts *opts);
struct kpmc_set *kpmc_open_events(const char *name, const struct kpmc_event *events,
				  unsigned int nr_events, const struct kpmc_opts *opts);
void kpmc_close(struct kpmc_set *set);
int kpmc_start(struct kpmc_set *set);
void kpmc_stop(struct kpmc_set *set);
int kpmc_reset(struct kpmc_set *set);
int kpmc_read_cpu(struct kpmc_set *set, unsigned int index, unsigned int cpu,
		  struct kpmc_reading *reading);
int kpmc_read_total(struct kpmc_set *set, unsigned int index, struct kpmc_reading *reading);

/* These work in any context, NMI included. */
int kpmc_read(struct kpmc_set *set, unsigned int index, u64 *value);
int kpmc_snapshot(struct kpmc_set *set, struct kpmc_snapshot *snapshot);
int kpmc_snapshot_diff(const struct kpmc_snapshot *before, const struct kpmc_snapshot *after,
		       unsigned int index, u64 *value);
unsigned int kpmc_nr_events(const struct kpmc_set *set);
const char *kpmc_event_label(const struct kpmc_set *set, unsigned int index);

/* One event, and a handler that is called as it overflows. */
struct kpmc_sampler;

/**
 * struct kpmc_sample - what a sampler's handler is told
 * @regs: where the CPU was
 * @period: the events that this sample stands for
 * @throttled: the kernel finds the samples too frequent, and after this one will
 *	give none on this CPU until its next tick
 */
struct kpmc_sample {
	struct pt_regs *regs;
	u64 period;
	bool throttled;
};

/*
 * It runs on the CPU of the event, with preemption off: in an NMI, an interrupt, or
 * under any lock. It may call kpmc_read() and kpmc_snapshot().
 */
typedef void (*kpmc_sample_fn)(const struct kpmc_sample *sample, void *data);

/**
 * struct kpmc_sampler_opts - how to open a sampler
 * @flags: KPMC_SET_STOPPED, _MULTIPLEX, _INHERIT and _ON_EXEC
 * @cpus: as in &struct kpmc_opts
 * @task: likewise
 * @period: a sample every so many events, on each CPU or task; or 0
 * @frequency: or else so many a second
 * @handler: is called for each
 * @data: is passed to it
 *
 * Zero is the default of every field, future ones included.
 */
struct kpmc_sampler_opts {
	unsigned int flags;
	const struct cpumask *cpus;
	struct task_struct *task;
	u64 period;
	u64 frequency;
	kpmc_sample_fn handler;
	void *data;
};

/**
 * struct kpmc_sampler_status - what a sampler has done since it was opened
 * @samples: calls of the handler
 * @throttles: of those, the ones that the kernel paused the event after
 * @state: KPMC_STATE_EVICTED or _MULTIPLEXED if it went without the hardware
 */
struct kpmc_sampler_status {
	u64 samples;
	u64 throttles;
	enum kpmc_state state;
};

/* These may sleep. */
struct kpmc_sampler *kpmc_sampler_open(const char *name, const char *event,
				       const struct kpmc_sampler_opts *opts);
struct kpmc_sampler *kpmc_sampler_open_event(const char *name, const struct kpmc_event *event,
					     const struct kpmc_sampler_opts *opts);
void kpmc_sampler_close(struct kpmc_sampler *sampler);
int kpmc_sampler_start(struct kpmc_sampler *sampler);
void kpmc_sampler_stop(struct kpmc_sampler *sampler);
int kpmc_sampler_set_rate(struct kpmc_sampler *sampler, u64 rate);
void kpmc_sampler_status(struct kpmc_sampler *sampler, struct kpmc_sampler_status *status);

/* A named stretch of code, whose cost "pmcctl region" can measure. */
struct kpmc_region;

/* These may sleep. */
struct kpmc_region *kpmc_region_create(const char *name);
void kpmc_region_destroy(struct kpmc_region *region);

/* For the two functions below. */
DECLARE_STATIC_KEY_FALSE(kpmc_regions_measured);
u64 __kpmc_region_begin(struct kpmc_region *region);
void __kpmc_region_end(struct kpmc_region *region, u64 token);

/**
 * kpmc_region_begin() - enter a region
 * @region: the region; NULL and errors are ignored
 *
 * While no region is measured, this is a branch that has been patched out.
 * Regions may nest and recurse, and the code inside may sleep and migrate.
 *
 * Context: Any, NMI included.
 * Return: A token for kpmc_region_end().
 */
static __always_inline u64 kpmc_region_begin(struct kpmc_region *region)
{
	return static_branch_unlikely(&kpmc_regions_measured) ? __kpmc_region_begin(region) : 0;
}

/**
 * kpmc_region_end() - leave a region
 * @region: as at the beginning
 * @token: from kpmc_region_begin()
 *
 * Measured regions that began inside this one and have not ended are discarded.
 *
 * Context: The task or interrupt that began it.
 */
static __always_inline void kpmc_region_end(struct kpmc_region *region, u64 token)
{
	if (static_branch_unlikely(&kpmc_regions_measured) && token)
		__kpmc_region_end(region, token);
}

#endif /* _LINUX_KPMC_H */
