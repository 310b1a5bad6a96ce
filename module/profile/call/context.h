/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_PROFILE_CALL_CONTEXT_H
#define KPMC_PROFILE_CALL_CONTEXT_H

#include "account.h"

/* Opens a context for an interrupt, once the frame beneath is paused. Returns the one to use. */
struct kpmc_context *kpmc_context_push(struct kpmc_cpu *cpu, enum kpmc_level level);
/* Ends a context that has no open call, and resumes the frame beneath. */
void kpmc_context_pop(struct kpmc_cpu *cpu);

bool __kpmc_push_deferred_irqs(struct kpmc_cpu *cpu);

/* Gives the interrupt that runs its context, if that was put off. Returns whether it was. */
static __always_inline bool kpmc_push_deferred_irqs(struct kpmc_cpu *cpu)
{
	return unlikely(cpu->deferred_irqs) && __kpmc_push_deferred_irqs(cpu);
}

/* What an interrupt counts between these two is in no call's cost. They take the guard. */
void kpmc_interrupt_begins(struct kpmc_profile *profile);
void kpmc_interrupt_ends(struct kpmc_profile *profile);

/* These may sleep. The probes may run until tracepoint_synchronize_unregister() returns. */
int kpmc_context_hooks_register(struct kpmc_profile *profile);
void kpmc_context_hooks_unregister(struct kpmc_profile *profile);

#endif
