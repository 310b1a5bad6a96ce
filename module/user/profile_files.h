/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_USER_PROFILE_FILES_H
#define KPMC_USER_PROFILE_FILES_H

struct dentry;

/* They go when @directory does. */
void kpmc_profile_files_create(struct dentry *directory);

#endif
