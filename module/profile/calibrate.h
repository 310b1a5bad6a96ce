/* SPDX-License-Identifier: GPL-2.0-only */
/* These are the steps of a calibration, in order. */
#ifndef KPMC_PROFILE_CALIBRATE_H
#define KPMC_PROFILE_CALIBRATE_H

#include "profile.h"

/* Measures the overhead of interrupts and preemptions. No target may be attached yet. */
int kpmc_calibration_begin(struct kpmc_profile *profile);
/*
 * Once the targets are attached, this measures the overhead of the kernel's hooks. If any
 * target is a user function, it also attaches to the stubs in the caller's program.
 */
int kpmc_calibrate_hooks(struct kpmc_profile *profile, const struct kpmc_plan *plan);
/* At the start, this works out the overhead of uprobes from what those stubs have read. */
int kpmc_calibration_conclude(struct kpmc_profile *profile);
/* Detaches and frees whatever is left. It may follow any step, and may be repeated. */
void kpmc_calibration_end(struct kpmc_profile *profile);

#endif
