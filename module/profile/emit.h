/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_PROFILE_EMIT_H
#define KPMC_PROFILE_EMIT_H

#include "profile/state/cpu.h"

/* Writes a paused frame's call to the profile's stream, unless it is too cheap. */
void kpmc_emit_call(struct kpmc_cpu *cpu, const struct kpmc_frame *frame);

#endif
