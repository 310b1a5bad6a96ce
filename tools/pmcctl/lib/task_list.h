/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_LIB_TASK_LIST_H
#define PMCCTL_LIB_TASK_LIST_H

#include <sys/types.h>

/* The ids of some processes, or of some threads. */
struct task_list {
	pid_t *ids;
	unsigned int nr;
};

#endif
