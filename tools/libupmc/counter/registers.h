/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The CPU's counters and clock, from user mode. A barrier comes right before each
 * read of a counter, or the CPU could make it while earlier code is still in flight.
 */
#ifndef UPMC_COUNTER_REGISTERS_H
#define UPMC_COUNTER_REGISTERS_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#if defined(__aarch64__)

/* The PMU's "rdpmc" term. */
#define UPMC_WANT_REGISTER	(1ULL << 1)
#define UPMC_REGISTER_SWITCH	"/proc/sys/kernel/perf_user_access"
#define UPMC_NR_REGISTERS	33U
#define UPMC_OVERLOOKS_LEADER	true

#define UPMC_EVENT_COUNTERS \
	"0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30"

#ifdef __ARM_FEATURE_BTI_DEFAULT
#define UPMC_LANDING_PAD	"bti j"
#else
#define UPMC_LANDING_PAD	""
#endif

/*
 * The register is part of the instruction, hence a table with 16 bytes for each:
 * the 31 event counters, the cycle counter and PMICNTR_EL0.
 */
static inline uint64_t upmc_read_register(uint32_t number)
{
	uint64_t value;

	asm volatile("	adr	%0, 1f\n"
		     "	add	%0, %0, %w1, uxtw #4\n"
		     "	br	%0\n"
		     "	.p2align 4\n"
		     "1:	.irp	n, " UPMC_EVENT_COUNTERS "\n"
		     UPMC_LANDING_PAD "; isb; mrs %0, pmevcntr\\n\\()_el0; b 2f; .p2align 4\n"
		     "	.endr\n"
		     UPMC_LANDING_PAD "; isb; mrs %0, pmccntr_el0; b 2f; .p2align 4\n"
		     UPMC_LANDING_PAD "; isb; mrs %0, s3_3_c9_c4_0\n"
		     "2:" : "=&r"(value) : "r"(number) : "memory");
	return value;
}

static inline uint64_t upmc_read_clock(void)
{
	uint64_t value;

	asm volatile("isb; mrs %0, cntvct_el0" : "=r"(value) : : "memory");
	return value;
}

static inline bool upmc_register_holds_count(const struct perf_event_attr *attr)
{
	return true;
}

#elif defined(__x86_64__)

#define UPMC_WANT_REGISTER	0ULL
#define UPMC_REGISTER_SWITCH	"/sys/bus/event_source/devices/cpu/rdpmc"
#define UPMC_NR_REGISTERS	UINT32_MAX
#define UPMC_OVERLOOKS_LEADER	false

static inline uint64_t upmc_read_register(uint32_t number)
{
	uint32_t low, high;

	asm volatile("lfence; rdpmc" : "=a"(low), "=d"(high) : "c"(number) : "memory");
	return (uint64_t)high << 32 | low;
}

static inline uint64_t upmc_read_clock(void)
{
	uint32_t low, high;

	asm volatile("rdtsc" : "=a"(low), "=d"(high) : : "memory");
	return (uint64_t)high << 32 | low;
}

/* Intel's topdown metrics are fractions of its slots, which each kernel read zeroes. */
static inline bool upmc_register_holds_count(const struct perf_event_attr *attr)
{
	return attr->type < PERF_TYPE_RAW || (attr->config & 0xff) ||
	       (attr->config & 0xff00) < 0x400;
}

#else
#error "libupmc supports arm64 and x86-64"
#endif

#endif
