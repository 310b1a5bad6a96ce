/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_HOOK_REGION_H
#define KPMC_HOOK_REGION_H

#include <linux/types.h>

/* Replaces @name, of KPMC_NAME_SIZE, with the next region's. False if there is none. */
bool kpmc_region_next(char *name, bool *measured);

/* Frees those that their modules forgot. */
void kpmc_regions_exit(void);

#endif
