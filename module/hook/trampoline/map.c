// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>
#include <linux/string.h>

#include "map.h"

struct kpmc_branch *kpmc_branches[SZ_4G / KPMC_BRANCH_SPAN];

static void prune(unsigned long body)
{
	struct kpmc_branch **branch = kpmc_branch_of(body);
	struct kpmc_leaf **leaf = kpmc_leaf_of(body);

	if (*leaf && memchr_inv(*leaf, 0, sizeof(**leaf)))
		return;
	kfree(*leaf);
	*leaf = NULL;
	if (memchr_inv(*branch, 0, sizeof(**branch)))
		return;
	kvfree(*branch);
	*branch = NULL;
}

int kpmc_map_add(struct kpmc_probe *probe)
{
	struct kpmc_branch **branch = kpmc_branch_of(probe->body);
	struct kpmc_leaf **leaf;

	if (!*branch)
		*branch = kvzalloc(sizeof(**branch), GFP_KERNEL_ACCOUNT);
	if (!*branch)
		return -ENOMEM;
	leaf = kpmc_leaf_of(probe->body);
	if (!*leaf)
		*leaf = kzalloc(sizeof(**leaf), GFP_KERNEL_ACCOUNT);
	if (!*leaf) {
		prune(probe->body);
		return -ENOMEM;
	}
	if (*kpmc_probe_of(probe->body))
		return -EBUSY;
	*kpmc_probe_of(probe->body) = probe;
	return 0;
}

void kpmc_map_remove(const struct kpmc_probe *probe)
{
	*kpmc_probe_of(probe->body) = NULL;
	prune(probe->body);
}
