/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * From a function's body to its probe. It is a radix tree, because calibration
 * needs every lookup to take the same instructions, which no hash table or
 * xarray does. All of the kernel's text lies within 4 GiB.
 *
 * Only bodies that are in it are looked up, so readers need no lock and no RCU.
 * Writers hold kpmc_trampoline_lock.
 */
#ifndef KPMC_HOOK_TRAMPOLINE_MAP_H
#define KPMC_HOOK_TRAMPOLINE_MAP_H

#include <linux/sizes.h>

#include "abi.h"

/* The bytes of text that one entry covers. No two bodies are closer than the last. */
#define KPMC_BRANCH_SPAN	SZ_1M
#define KPMC_LEAF_SPAN		SZ_512
#define KPMC_PROBE_SPAN		4

struct kpmc_leaf {
	struct kpmc_probe *probes[KPMC_LEAF_SPAN / KPMC_PROBE_SPAN];
};

struct kpmc_branch {
	struct kpmc_leaf *leaves[KPMC_BRANCH_SPAN / KPMC_LEAF_SPAN];
};

extern struct kpmc_branch *kpmc_branches[SZ_4G / KPMC_BRANCH_SPAN];

static __always_inline struct kpmc_branch **kpmc_branch_of(unsigned long body)
{
	return &kpmc_branches[body % SZ_4G / KPMC_BRANCH_SPAN];
}

static __always_inline struct kpmc_leaf **kpmc_leaf_of(unsigned long body)
{
	return &(*kpmc_branch_of(body))->leaves[body % KPMC_BRANCH_SPAN / KPMC_LEAF_SPAN];
}

static __always_inline struct kpmc_probe **kpmc_probe_of(unsigned long body)
{
	return &(*kpmc_leaf_of(body))->probes[body % KPMC_LEAF_SPAN / KPMC_PROBE_SPAN];
}

/* Returns -EBUSY if its body has a probe. */
int kpmc_map_add(struct kpmc_probe *probe);
void kpmc_map_remove(const struct kpmc_probe *probe);

#endif
