/* SPDX-License-Identifier: GPL-2.0-only */
/* What "pmcctl show" and "pmcctl stop" do with profiles. These return an exit status. */
#ifndef PMCCTL_SET_PROFILES_H
#define PMCCTL_SET_PROFILES_H

#include <upmc_profile.h>

#include "cli/options.h"

int show_profile(struct upmc_profile *profile, const struct options *options);
int stop_profile(struct upmc_profile *profile, const struct options *options);
/* And the regions. @any says whether anything has been printed, before and after. */
int show_all_profiles(struct upmc_device *device, const struct options *options, bool *any);

#endif
