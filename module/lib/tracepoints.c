// SPDX-License-Identifier: GPL-2.0-only
#include <linux/string.h>

#include "tracepoints.h"

#ifdef CONFIG_TRACEPOINTS
struct search {
	const char *name;
	struct tracepoint *found;
};

static void compare(struct tracepoint *tracepoint, void *data)
{
	struct search *search = data;

	if (!search->found && !strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

struct tracepoint *kpmc_find_tracepoint(const char *name)
{
	struct search search = { .name = name };

	for_each_kernel_tracepoint(compare, &search);
	return search.found;
}

int kpmc_tp_register(const struct kpmc_tp_probe *tp_probes, size_t nr, void *data)
{
	for (size_t i = 0; i < nr; i++) {
		struct tracepoint *tracepoint = kpmc_find_tracepoint(tp_probes[i].tracepoint);
		int err = tp_probes[i].optional ? 0 : -ENOMEDIUM;

		if (tracepoint)
			err = tracepoint_probe_register_prio(tracepoint, tp_probes[i].probe, data,
							     tp_probes[i].priority);
		if (err) {
			kpmc_tp_unregister(tp_probes, i, data);
			tracepoint_synchronize_unregister();
			return err;
		}
	}
	return 0;
}

void kpmc_tp_unregister(const struct kpmc_tp_probe *tp_probes, size_t nr, void *data)
{
	while (nr--) {
		struct tracepoint *tracepoint = kpmc_find_tracepoint(tp_probes[nr].tracepoint);

		if (tracepoint)
			tracepoint_probe_unregister(tracepoint, tp_probes[nr].probe, data);
	}
}
#else
int kpmc_tp_register(const struct kpmc_tp_probe *tp_probes, size_t nr, void *data)
{
	return -ENOMEDIUM;
}

void kpmc_tp_unregister(const struct kpmc_tp_probe *tp_probes, size_t nr, void *data)
{
}
#endif
