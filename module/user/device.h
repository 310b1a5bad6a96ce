/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_USER_DEVICE_H
#define KPMC_USER_DEVICE_H

#include <linux/types.h>

struct file;

/* One ioctl in progress. */
struct kpmc_call {
	struct file *file;
	void __user *user;
	u32 user_size;
	void *arg;		/* the kernel's copy, at the kernel's size */
	size_t arg_size;
};

/* Copies call->arg back to the caller. */
int kpmc_reply(const struct kpmc_call *call);

int kpmc_device_init(void);
void kpmc_device_exit(void);

#endif
