/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_PROFILE_CALL_H
#define KPMC_PROFILE_CALL_H

#include "row.h"

/* Takes the paused top frame off @context unmeasured. Its caller gets what it gathered. */
void kpmc_call_discard(struct kpmc_cpu *cpu, struct kpmc_context *context, enum kpmc_loss why);

#endif
