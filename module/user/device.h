/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_USER_DEVICE_H
#define KPMC_USER_DEVICE_H

int kpmc_device_init(void);
void kpmc_device_exit(void);

#endif
