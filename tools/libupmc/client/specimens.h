/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The user functions by which the module calibrates uprobes. */
#ifndef UPMC_SPECIMENS_H
#define UPMC_SPECIMENS_H

#include <linux/kpmc_profile.h>

/* Fills in the specimen_* fields. The descriptor is the caller's to close. */
int upmc_open_specimens(struct kpmc_ioc_profile_open *arg);
void upmc_call_specimens(void);

void upmc_specimen_leaf(void);
void upmc_specimen_twin(void);

#endif
