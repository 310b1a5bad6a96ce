// SPDX-License-Identifier: GPL-2.0-only
#include <linux/string.h>
#include <linux/tracepoint.h>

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

int kpmc_listen(const struct kpmc_listener *listeners, size_t nr, void *data)
{
	for (size_t i = 0; i < nr; i++) {
		struct tracepoint *tracepoint = kpmc_find_tracepoint(listeners[i].tracepoint);
		int err = listeners[i].optional ? 0 : -ENOMEDIUM;

		if (tracepoint)
			err = tracepoint_probe_register_prio(tracepoint, listeners[i].probe, data,
							     listeners[i].priority);
		if (err) {
			kpmc_unlisten(listeners, i, data);
			kpmc_listeners_wait();
			return err;
		}
	}
	return 0;
}

void kpmc_unlisten(const struct kpmc_listener *listeners, size_t nr, void *data)
{
	while (nr--) {
		struct tracepoint *tracepoint = kpmc_find_tracepoint(listeners[nr].tracepoint);

		if (tracepoint)
			tracepoint_probe_unregister(tracepoint, listeners[nr].probe, data);
	}
}
#else
int kpmc_listen(const struct kpmc_listener *listeners, size_t nr, void *data)
{
	return -ENOMEDIUM;
}

void kpmc_unlisten(const struct kpmc_listener *listeners, size_t nr, void *data)
{
}
#endif

void kpmc_listeners_wait(void)
{
	tracepoint_synchronize_unregister();
}
