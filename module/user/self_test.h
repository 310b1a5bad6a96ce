/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_USER_SELF_TEST_H
#define KPMC_USER_SELF_TEST_H

#include <uapi/linux/kpmc_self_test.h>

#include "device.h"

int kpmc_ioctl_check_reads(const struct kpmc_call *call);
int kpmc_ioctl_self_test(const struct kpmc_call *call);

#endif
