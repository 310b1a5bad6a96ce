/* SPDX-License-Identifier: GPL-2.0-only */
/* What peer.c and its BPF programs share. */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include <linux/types.h>

#define PEER_MAX_EVENTS	8
#define PEER_MAX_CPUS	1024

/* Far less than pmc keeps: no histogram, no self, and no care for sleeps or interrupts. */
struct peer_cpu {
	__u64 start[PEER_MAX_EVENTS];
	__u64 total[PEER_MAX_EVENTS];
	__u64 calls;
	__u64 least_inverted;		/* of the first event */
};

#endif
