/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_USER_DEBUGFS_H
#define KPMC_USER_DEBUGFS_H

void kpmc_debugfs_init(void);
void kpmc_debugfs_exit(void);

#endif
