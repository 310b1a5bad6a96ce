/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_USER_STREAM_IOCTLS_H
#define KPMC_USER_STREAM_IOCTLS_H

#include "device.h"

struct kpmc_file;

int kpmc_ioctl_stream_open(const struct kpmc_call *call);
int kpmc_ioctl_stream_status(const struct kpmc_call *call);
int kpmc_ioctl_sampler_open(const struct kpmc_call *call);
int kpmc_ioctl_sampler_start(const struct kpmc_call *call);
int kpmc_ioctl_sampler_stop(const struct kpmc_call *call);
int kpmc_ioctl_sampler_close(const struct kpmc_call *call);
int kpmc_ioctl_sampler_status(const struct kpmc_call *call);

/* When the file's last reference has gone. */
void kpmc_close_samplers(struct kpmc_file *file);

#endif
