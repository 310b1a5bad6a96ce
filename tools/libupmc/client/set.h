/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_SET_H
#define UPMC_SET_H

#include <linux/kpmc.h>
#include <upmc.h>

struct upmc_set {
	struct upmc_device *device;
	pid_t opener;		/* the process whose close ends it, or 0 */
	struct kpmc_ioc_describe about;
	struct kpmc_event events[KPMC_MAX_EVENTS];
	uint8_t cpus[];
};

/* These set the message for a failed ioctl, and return @err. */
int upmc_explain_open(int err, const struct upmc_set *set, const struct kpmc_ioc_open *arg);
int upmc_explain_control(int err, const struct upmc_set *set, const char *verb,
			 const struct kpmc_ioc_control *arg);

#endif
