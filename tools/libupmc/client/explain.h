/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* These set the message for an ioctl that has failed, and return @err. */
#ifndef UPMC_EXPLAIN_H
#define UPMC_EXPLAIN_H

#include <linux/kpmc.h>
#include <upmc.h>

/* @cpu may be -1. @remedy is for a PMU that is full. */
int upmc_explain_event(int err, const struct upmc_device *device, const struct kpmc_event *event,
		       int cpu, const char *remedy);
/* For -EEXIST and -ENOSPC. */
int upmc_explain_registry(int err, const char *name);

#endif
