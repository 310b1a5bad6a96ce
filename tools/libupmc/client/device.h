/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_DEVICE_H
#define UPMC_DEVICE_H

#include <linux/kpmc.h>
#include <stddef.h>
#include <stdint.h>

struct upmc_device {
	int fd;
	struct kpmc_ioc_info info;
};

/* Returns 0 or a negative errno, and sets no message. */
int upmc_ioctl(const struct upmc_device *device, unsigned long request, void *arg);

/* The message for an ioctl's error that the caller has nothing to add to. */
int upmc_fail_ioctl(int err, const char *action);

/* The bytes in a bitmap of this machine's CPUs. */
uint32_t upmc_cpus_size(const struct upmc_device *device);

/* For the names of sets and profiles. @field has KPMC_NAME_SIZE bytes. */
int upmc_check_name(const char *name);
int upmc_copy_name(char *field, const char *name);

int upmc_check_nr_events(unsigned int nr);

#endif
