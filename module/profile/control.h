/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_PROFILE_CONTROL_H
#define KPMC_PROFILE_CONTROL_H

#include "profile.h"

/* Returns a reference for the caller. The registry keeps another until the close. */
struct kpmc_profile *kpmc_profile_open(const struct kpmc_plan *plan);
int kpmc_profile_start(struct kpmc_profile *profile);
void kpmc_profile_stop(struct kpmc_profile *profile);
/* Returns -ENOENT if someone else closed it first. */
int kpmc_profile_close(struct kpmc_profile *profile);

#endif
