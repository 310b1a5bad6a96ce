/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_PROFILE_ATTACH_H
#define KPMC_PROFILE_ATTACH_H

#include "profile.h"

/* Gives each target a hook. After a failure, some may be attached. */
int kpmc_attach(struct kpmc_profile *profile, const struct kpmc_plan *plan);

#endif
