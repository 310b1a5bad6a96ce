/* SPDX-License-Identifier: GPL-2.0-only */
/* The readings that calls of the stubs have given so far. calibrate.c says what is measured. */
#ifndef KPMC_PROFILE_STATE_TRIALS_H
#define KPMC_PROFILE_STATE_TRIALS_H

#include <linux/completion.h>

struct kpmc_profile;

#define KPMC_MAX_READINGS	64
/* Any further core type is treated as the first. */
#define KPMC_MAX_CORE_TYPES	4

enum kpmc_trial {
	KPMC_TRIAL_LEAF,
	KPMC_TRIAL_AROUND_TWIN,
	KPMC_TRIAL_AROUND_LEAF,
	KPMC_TRIAL_AROUND_PASSED,
	KPMC_NR_TRIALS,

	/* Uprobes use the last two for their two variants, and do not use the first. */
	KPMC_TRIAL_AROUND_STEPPED = KPMC_TRIAL_AROUND_LEAF,
	KPMC_TRIAL_AROUND_EMULATED = KPMC_TRIAL_AROUND_PASSED,
};

/* Only handlers in @task write to it, or while that task waits, handlers in @thread. */
struct kpmc_trials {
	struct task_struct *task;
	struct task_struct *thread;
	struct completion thread_done;
	void (*thread_work)(struct kpmc_profile *profile);
	int err;			/* of that work */
	enum kpmc_trial first;		/* the trials before this one are not used */
	unsigned int nr_types;
	unsigned int first_cpu[KPMC_MAX_CORE_TYPES];
	unsigned int nr[KPMC_MAX_CORE_TYPES][KPMC_NR_TRIALS];
	s64 readings[][KPMC_MAX_CORE_TYPES][KPMC_NR_TRIALS][KPMC_MAX_READINGS];	/* by event */
};

static inline size_t kpmc_trials_size(unsigned int nr_events)
{
	return sizeof(struct kpmc_trials) +
	       nr_events * sizeof_field(struct kpmc_trials, readings[0]);
}

#endif
