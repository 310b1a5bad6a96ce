/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Attaching to every thread of running processes. */
#ifndef UPMC_UTIL_THREADS_H
#define UPMC_UTIL_THREADS_H

#include <sys/types.h>

struct upmc_attacher {
	/* Returns 0 or a negative errno. -ESRCH is for a thread that has exited. */
	int (*attach)(pid_t tid, void *data);
	void (*detach_all)(void *data);
	void *data;
};

/* All the threads that were found are attached, but more came meanwhile every time. */
#define UPMC_THREADS_UNSETTLED 1

/*
 * Attaches each thread once. A thread that appears meanwhile may or may not have
 * inherited its parent's events, so then it all starts again. If a process cannot
 * be listed or has no live thread, sets @culprit and returns a negative errno.
 */
int upmc_attach_threads(const pid_t *pids, unsigned int nr_pids,
			const struct upmc_attacher *attacher, pid_t *culprit);

#endif
