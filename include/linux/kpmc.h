/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Performance counters for kernel code, readable where it cannot sleep.
 * Each function is documented at its definition.
 */
#ifndef _LINUX_KPMC_H
#define _LINUX_KPMC_H

#include <linux/compiler_attributes.h>
#include <linux/types.h>
#include <uapi/linux/kpmc.h>

struct cpumask;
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

#endif /* _LINUX_KPMC_H */
