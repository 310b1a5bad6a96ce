/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Softirqs under PREEMPT_RT. One runs in whichever task turns them on, and may
 * be switched out, so it cannot be a context of its CPU. The task's open calls
 * are put aside until it ends, and its own calls take their place.
 *
 * These need interrupts off and the guard.
 */
#ifndef KPMC_PROFILE_CALL_CONTEXT_RT_H
#define KPMC_PROFILE_CALL_CONTEXT_RT_H

#include "account.h"
#include "compat/softirq.h"

void kpmc_task_softirq_begins(struct kpmc_cpu *cpu);
void kpmc_task_softirq_ends(struct kpmc_cpu *cpu);
/* Keeps what other tasks count, while a softirq is switched out, from going to "irq". */
void kpmc_task_softirq_switch(struct kpmc_cpu *cpu, const struct task_struct *prev,
			      const struct task_struct *next);

#endif
