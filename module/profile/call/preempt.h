/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_PROFILE_CALL_PREEMPT_H
#define KPMC_PROFILE_CALL_PREEMPT_H

#include "account.h"

/* From the hooks at the two ends of __schedule(), with preemption off. */
void kpmc_schedule_begins(struct kpmc_profile *profile, bool may_be_preemption);
void kpmc_schedule_ends(struct kpmc_profile *profile);

/* From sched_switch, inside the guard with @frame paused: as its task goes, and comes back. */
void kpmc_task_preempted(struct kpmc_cpu *cpu, struct kpmc_frame *frame);
void kpmc_schedule_checkpoint(struct kpmc_cpu *cpu, struct kpmc_frame *frame);

#endif
