/* SPDX-License-Identifier: GPL-2.0-only */
/* Probes on the kernel's own tracepoints, which it does not export by name. */
#ifndef KPMC_LIB_TRACEPOINTS_H
#define KPMC_LIB_TRACEPOINTS_H

#include <linux/limits.h>
#include <linux/types.h>

struct tracepoint;

#define KPMC_RUN_FIRST	INT_MAX
#define KPMC_RUN_LAST	INT_MIN

struct kpmc_listener {
	const char *tracepoint;
	void *probe;
	int priority;
	bool optional;		/* not every kernel has it */
};

/* NULL if the kernel proper has none of that name. */
struct tracepoint *kpmc_find_tracepoint(const char *name);

/* All of them, in order, or none. Returns -ENOMEDIUM for a missing tracepoint. */
int kpmc_listen(const struct kpmc_listener *listeners, size_t nr, void *data);
/* In reverse. The probes may run until kpmc_listeners_wait() has returned. */
void kpmc_unlisten(const struct kpmc_listener *listeners, size_t nr, void *data);
void kpmc_listeners_wait(void);

#endif
