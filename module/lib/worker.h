/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_LIB_WORKER_H
#define KPMC_LIB_WORKER_H

/* Runs @function with the caller's credentials in a task that nobody can kill, and waits. */
int kpmc_in_worker(int (*function)(void *data), void *data);

#endif
