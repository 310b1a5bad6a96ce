/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel finds a kprobe by walking a hash chain, so a probe costs more for
 * each one before it. Decoys, which are disabled probes on code that never
 * runs, lengthen a specimen's chain so that this can be measured.
 */
#ifndef KPMC_HOOK_CHAIN_PADDING_H
#define KPMC_HOOK_CHAIN_PADDING_H

#include <linux/hash.h>

#define KPMC_NR_DECOYS 4

struct kpmc_decoys;

/* The kernel keeps this private. Should it change, decoys cost nothing and nothing is taken off. */
static inline u32 kpmc_kprobe_chain(const void *address)
{
	return hash_ptr(address, 6);
}

/* Before the probe at @address. Returns NULL on failure, which removing ignores. */
struct kpmc_decoys *kpmc_decoys_place(const void *address);
void kpmc_decoys_remove(struct kpmc_decoys *decoys);

#endif
