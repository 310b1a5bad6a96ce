/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SELFTESTS_BPF_READ_H
#define SELFTESTS_BPF_READ_H

#include <linux/types.h>

/* All of the programs' .bss. */
struct bpf_read {
	char name[64];
	__s64 handle;		/* is looked up if it is 0 */
	__s64 counts[2];	/* read back to back */
	__u32 index;
	__u32 pid;
};

#endif
