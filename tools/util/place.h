/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_UTIL_PLACE_H
#define UPMC_UTIL_PLACE_H

#include <stdint.h>

/* Where a uprobe would go. */
struct upmc_place {
	const char *path;	/* NULL if the code is in no loaded file */
	uint64_t offset;
};

/* Of one of this process's own functions. */
struct upmc_place upmc_place_of(const void *function);

#endif
