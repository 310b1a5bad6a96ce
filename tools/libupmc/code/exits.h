/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a function is entered and left. */
#ifndef UPMC_CODE_EXITS_H
#define UPMC_CODE_EXITS_H

#include <linux/kpmc_profile.h>

#include "binary.h"

struct upmc_points {
	struct kpmc_point *all;
	size_t nr;
};

/*
 * Adds the points of the function at @offset in the file, for the target @index. Returns
 * 0; -ENOMEM; or -ENOEXEC, with none added and with the reason in @why.
 */
int upmc_find_points(const struct upmc_binary *binary, uint64_t offset, unsigned int index,
		     struct upmc_points *points, const char **why);
/* Those that the whole file needs, once. */
int upmc_find_switches(const struct upmc_binary *binary, unsigned int index,
		       struct upmc_points *points);

#endif
