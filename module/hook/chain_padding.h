/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel finds a kprobe by walking a hash chain, so a probe costs more for each one before
 * it. To measure that cost, calibration pads the stub's chain with disabled probes on code
 * that never runs.
 */
#ifndef KPMC_HOOK_CHAIN_PADDING_H
#define KPMC_HOOK_CHAIN_PADDING_H

#include <linux/hash.h>

#define KPMC_CHAIN_PADDING 4

struct kpmc_padding;

/* The kernel keeps its hash private. If that changes, padding adds 0, and 0 is taken off. */
static inline u32 kpmc_kprobe_chain(const void *address)
{
	return hash_ptr(address, 6);
}

/* Pads the chain of the probe at @address. Returns NULL on failure, which removing ignores. */
struct kpmc_padding *kpmc_padding_add(const void *address);
void kpmc_padding_remove(struct kpmc_padding *padding);

#endif
