/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_USER_PROFILE_IOCTLS_H
#define KPMC_USER_PROFILE_IOCTLS_H

#include "device.h"

int kpmc_ioctl_profile_open(const struct kpmc_call *call);
int kpmc_ioctl_profile_start(const struct kpmc_call *call);
int kpmc_ioctl_profile_stop(const struct kpmc_call *call);
int kpmc_ioctl_profile_close(const struct kpmc_call *call);
int kpmc_ioctl_profile_describe(const struct kpmc_call *call);
int kpmc_ioctl_profile_target(const struct kpmc_call *call);
int kpmc_ioctl_profile_read(const struct kpmc_call *call);
int kpmc_ioctl_region_next(const struct kpmc_call *call);

#endif
