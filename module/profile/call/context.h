/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_PROFILE_CALL_CONTEXT_H
#define KPMC_PROFILE_CALL_CONTEXT_H

#include "profile/state/cpu.h"

/* For an interrupt. The frame beneath has been paused. Returns the context to use. */
struct kpmc_context *kpmc_context_push(struct kpmc_cpu *cpu, enum kpmc_level level);
/* Ends an empty context, and resumes the frame beneath. */
void kpmc_context_pop(struct kpmc_cpu *cpu);

/* From inside an interrupt: what it counts between these two is no call's cost. */
void kpmc_interrupt_begins(struct kpmc_profile *profile);
void kpmc_interrupt_ends(struct kpmc_profile *profile);

/* Follow interrupts and context switches. These may sleep. */
int kpmc_contexts_listen(struct kpmc_profile *profile);
void kpmc_contexts_unlisten(struct kpmc_profile *profile);

#endif
