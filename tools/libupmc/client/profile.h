/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_PROFILE_PRIVATE_H
#define UPMC_PROFILE_PRIVATE_H

#include <stdbool.h>
#include <upmc_profile.h>

struct upmc_profile {
	struct upmc_device *device;
	pid_t opener;		/* the process whose close ends it, or 0 */
	bool persists;
	bool has_stubs;
	struct kpmc_ioc_profile_describe about;
	struct kpmc_event events[KPMC_MAX_EVENTS];
};

/* NULL, with a message, without memory. */
struct upmc_profile *upmc_profile_new(struct upmc_device *device);
/* Returns @profile, or if @err is set frees it, sets errno and returns NULL. */
struct upmc_profile *upmc_profile_or_null(struct upmc_profile *profile, int err);

/* These set the message for a failed ioctl, and return @err. @target may be NULL. */
int upmc_explain_profile_open(int err, const struct upmc_profile *profile,
			      const struct kpmc_ioc_profile_open *arg,
			      const struct kpmc_target *target);
int upmc_explain_profile(int err, const char *name, const char *verb);

#endif
