/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BENCH_RULER_H
#define BENCH_RULER_H

/* The counter that only cycles can have, which must be running. Under --icount it is exact. */
static inline unsigned int read_ruler(void)
{
	unsigned long value;

#ifdef __aarch64__
	asm volatile("isb; mrs %0, pmccntr_el0" : "=r" (value) : : "memory");
#else
	/* Intel's second fixed counter. */
	asm volatile("lfence; rdpmc" : "=a" (value) : "c" (0x40000001) : "rdx", "memory");
#endif
	return (unsigned int)value;
}

#endif
