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

struct kpmc_decoys {
	struct kprobe probes[KPMC_NR_DECOYS];
	struct kprobe *placed[KPMC_NR_DECOYS];
	int nr;
};

#define NOP_BYTES (IS_ENABLED(CONFIG_X86) ? 1 : 4)

static noinline notrace void kpmc_sled(void)
{
	asm volatile(".rept %c0\nnop\n.endr" : : "i" (SLED_PLACES * PLACE_BYTES / NOP_BYTES));
}

struct kpmc_decoys *kpmc_decoys_place(const void *address)
{
	struct kpmc_decoys *decoys = kzalloc(sizeof(*decoys), GFP_KERNEL_ACCOUNT);
	void *sled = kpmc_sled;

	if (!decoys)
		return NULL;
	/* objtool would take an address inside it for the target of a branch. */
	OPTIMIZER_HIDE_VAR(sled);
	for (int i = PROLOGUE_PLACES; i < SLED_PLACES && decoys->nr < KPMC_NR_DECOYS; i++) {
		struct kprobe *probe = &decoys->probes[decoys->nr];

		*probe = (struct kprobe){
			.addr = sled + i * PLACE_BYTES,
			.flags = KPROBE_FLAG_DISABLED,
		};
		if (kpmc_kprobe_chain(probe->addr) == kpmc_kprobe_chain(address) &&
		    !register_kprobe(probe))
			decoys->placed[decoys->nr++] = probe;
	}
	if (decoys->nr == KPMC_NR_DECOYS)
		return decoys;
	kpmc_decoys_remove(decoys);
	return NULL;
}

void kpmc_decoys_remove(struct kpmc_decoys *decoys)
{
	if (decoys)
		unregister_kprobes(decoys->placed, decoys->nr);
	kfree(decoys);
}
