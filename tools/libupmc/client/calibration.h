/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The user functions by which the module calibrates uprobes. */
#ifndef UPMC_CALIBRATION_H
#define UPMC_CALIBRATION_H

#include <linux/kpmc_profile.h>

/* Fills in the specimen_* fields. The descriptor is the caller's to close. */
int upmc_open_specimens(struct kpmc_ioc_profile_open *arg);
void upmc_call_specimens(void);

#pragma GCC visibility push(hidden)

void upmc_specimen_outer(void (*function)(void));
void upmc_specimen_twin(void);
void upmc_specimen_stepped(void);
void upmc_specimen_emulated(void);
/* Instructions in those. */
extern const char upmc_specimen_return[], upmc_specimen_step[], upmc_specimen_jump[];

#pragma GCC visibility pop

#endif
