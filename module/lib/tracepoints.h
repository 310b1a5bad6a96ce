/* SPDX-License-Identifier: GPL-2.0-only */
/* Probes on the kernel's own tracepoints, which it does not export by name. */
#ifndef KPMC_LIB_TRACEPOINTS_H
#define KPMC_LIB_TRACEPOINTS_H

#include <linux/limits.h>
#include <linux/tracepoint.h>

/* Priorities that put a probe before, or after, all others on its tracepoint. */
#define KPMC_RUN_FIRST	INT_MAX
#define KPMC_RUN_LAST	INT_MIN

struct kpmc_tp_probe {
	const char *tracepoint;
	void *probe;
	int priority;
	bool optional;		/* not every kernel has this tracepoint */
};

/* Returns NULL if the kernel proper has no tracepoint of that name. */
struct tracepoint *kpmc_find_tracepoint(const char *name);

/* Registers all of them in order, or none. Returns -ENOMEDIUM for a missing tracepoint. */
int kpmc_tp_register(const struct kpmc_tp_probe *tp_probes, size_t nr, void *data);
/* The probes may still run until tracepoint_synchronize_unregister() has returned. */
void kpmc_tp_unregister(const struct kpmc_tp_probe *tp_probes, size_t nr, void *data);

#endif
