/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_LIB_ALLOC_H
#define KPMC_LIB_ALLOC_H

#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

/*
 * Returns zeroed memory that is charged to the caller's cgroup. Free it with kvfree().
 * kvmalloc() would round a large size up to huge pages, and so exceed a profile's limit.
 */
static inline void *kpmc_alloc_large(size_t size, int node)
{
	if (size < PMD_SIZE)
		return kvzalloc_node(size, GFP_KERNEL_ACCOUNT, node);
	return __vmalloc(size, GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NOWARN);
}

#endif
