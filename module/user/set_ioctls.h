/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_USER_SET_IOCTLS_H
#define KPMC_USER_SET_IOCTLS_H

#include "device.h"

int kpmc_ioctl_open(const struct kpmc_call *call);
int kpmc_ioctl_start(const struct kpmc_call *call);
int kpmc_ioctl_stop(const struct kpmc_call *call);
int kpmc_ioctl_reset(const struct kpmc_call *call);
int kpmc_ioctl_close(const struct kpmc_call *call);
int kpmc_ioctl_read(const struct kpmc_call *call);
int kpmc_ioctl_describe(const struct kpmc_call *call);

#endif
