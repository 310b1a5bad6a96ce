/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_CGROUP_H
#define UPMC_CGROUP_H

#include <linux/types.h>

/* @path is a cgroup2 directory, or is taken to be below that file system's mount. */
int upmc_cgroup_id(const char *path, __u64 *id);

#endif
