/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_PROFILE_PLAN_H
#define KPMC_PROFILE_PLAN_H

#include "profile.h"

/* Checks the plan and works out its sizes, so that one too large is refused with nothing done. */
int kpmc_plan_check(const struct kpmc_plan *plan, struct kpmc_sizes *sizes);
/* Adds the pools of the targets that asked for a trampoline and have got none. */
int kpmc_plan_check_fallbacks(const struct kpmc_plan *plan, const struct kpmc_profile *profile);

#endif
