/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BY_TASK_H
#define BY_TASK_H

#include <linux/types.h>

#define COMM_SIZE 16

/* All of the BPF program's .bss, so that the loader can treat that as one value. */
struct globals {
	char set_name[64];	/* KPMC_NAME_SIZE */
	__u64 nr_unmeasured;
};

#endif
