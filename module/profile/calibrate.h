/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_PROFILE_CALIBRATE_H
#define KPMC_PROFILE_CALIBRATE_H

#include "profile.h"

/*
 * Finds the overhead of interrupts and preemptions. No target may be attached yet,
 * because one could lie on their paths.
 */
int kpmc_calibration_begin(struct kpmc_profile *profile);
/*
 * Once the targets are attached: finds the overhead of the kernel's hooks, and
 * attaches to the caller's specimens if any target is a user function.
 */
int kpmc_calibrate_hooks(struct kpmc_profile *profile, const struct kpmc_plan *plan);
/* Finds the overhead of the user functions from what their specimens read. */
int kpmc_calibration_conclude(struct kpmc_profile *profile);
/* Takes away what is left of the calibration, if anything. */
void kpmc_calibration_end(struct kpmc_profile *profile);
size_t kpmc_calibration_size(unsigned int nr_events);
struct kpmc_overhead kpmc_site_overhead(const struct kpmc_cpu *cpu, const struct kpmc_site *site,
					unsigned int event);

/* For handlers of a specimen. */
bool kpmc_is_calibrating(const struct kpmc_profile *profile);
void kpmc_note_trial(const struct kpmc_cpu *cpu, const struct kpmc_frame *frame);
void kpmc_note_uprobe_trial(struct kpmc_frame *outer, enum kpmc_uprobe_variant variant);

#endif
