// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kprobes.h>
#include <linux/slab.h>
#include <linux/stringify.h>

#include "chain_padding.h"

/* Enough for eight in each chain, on average. */
#define SLED_PLACES	512
#define PLACE_BYTES	4
/* Past whatever the compiler begins the function with. */
#define PROLOGUE_PLACES	8

struct kpmc_padding {
	struct kprobe probes[KPMC_CHAIN_PADDING];
	struct kprobe *placed[KPMC_CHAIN_PADDING];
	int nr;
};

#define NOP_BYTES (IS_ENABLED(CONFIG_X86) ? 1 : 4)

static noinline notrace void kpmc_sled(void)
{
	asm volatile(".rept %c0\nnop\n.endr" : : "i" (SLED_PLACES * PLACE_BYTES / NOP_BYTES));
}

struct kpmc_padding *kpmc_padding_add(const void *address)
{
	struct kpmc_padding *padding = kzalloc(sizeof(*padding), GFP_KERNEL_ACCOUNT);
	void *sled = kpmc_sled;

	if (!padding)
		return NULL;
	/* objtool would take an address inside it for the target of a branch. */
	OPTIMIZER_HIDE_VAR(sled);
	for (int i = PROLOGUE_PLACES; i < SLED_PLACES && padding->nr < KPMC_CHAIN_PADDING; i++) {
		struct kprobe *probe = &padding->probes[padding->nr];

		*probe = (struct kprobe){
			.addr = sled + i * PLACE_BYTES,
			.flags = KPROBE_FLAG_DISABLED,
		};
		if (kpmc_kprobe_chain(probe->addr) == kpmc_kprobe_chain(address) &&
		    !register_kprobe(probe))
			padding->placed[padding->nr++] = probe;
	}
	if (padding->nr == KPMC_CHAIN_PADDING)
		return padding;
	kpmc_padding_remove(padding);
	return NULL;
}

void kpmc_padding_remove(struct kpmc_padding *padding)
{
	if (padding)
		unregister_kprobes(padding->placed, padding->nr);
	kfree(padding);
}
