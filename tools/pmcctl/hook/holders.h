/* SPDX-License-Identifier: GPL-2.0-only */
/* What keeps kpmc loaded by way of its trampolines. These return text to free, or NULL. */
#ifndef PMCCTL_HOOK_HOLDERS_H
#define PMCCTL_HOOK_HOLDERS_H

#include <upmc_profile.h>

/* The names of the profiles that have one attached. */
char *profiles_with_trampolines(struct upmc_device *device);
/* A line for each task that sleeps inside one: its id, its name and the function. */
char *tasks_in_trampolines(void);

#endif
