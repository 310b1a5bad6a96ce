/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_PROFILE_ATTACH_H
#define KPMC_PROFILE_ATTACH_H

#include "profile.h"

/* Gives each target a hook. After a failure, some may be attached. */
int kpmc_attach(struct kpmc_profile *profile, const struct kpmc_plan *plan);
/* Detaches @hook from those of @sites that have it, in a worker, where that cannot fail. */
void kpmc_detach(const struct kpmc_hook *hook, struct kpmc_site *sites, unsigned int nr_sites);

#endif
