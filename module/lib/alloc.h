/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_LIB_ALLOC_H
#define KPMC_LIB_ALLOC_H

#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

/*
 * Returns zeroed memory that is charged to the caller's cgroup. Free it with kvfree().
 * kvmalloc() would round a large size up to a power of two or to huge pages, and so exceed
 * a profile's limit. No other exported function takes both a node and the cgroup's flag.
 */
static inline void *kpmc_alloc_large(size_t size, int node)
{
	if (size <= SZ_256K)
		return kvzalloc_node(size, GFP_KERNEL_ACCOUNT, node);
	return __vmalloc(size, GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NOWARN);
}

#endif
