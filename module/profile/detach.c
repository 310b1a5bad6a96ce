// SPDX-License-Identifier: GPL-2.0-only
/* Hooks are detached by a worker, where that cannot fail. */
#include "hook.h"
#include "lib/worker.h"

struct attachment {
	const struct kpmc_hook *hook;
	struct kpmc_site *sites;
	unsigned int nr_sites;
};

static int detach(void *data)
{
	const struct attachment *attachment = data;

	attachment->hook->detach(attachment->sites, attachment->nr_sites);
	return 0;
}

void kpmc_detach(const struct kpmc_hook *hook, struct kpmc_site *sites, unsigned int nr_sites)
{
	kpmc_in_worker(detach, &(struct attachment){ hook, sites, nr_sites });
}
