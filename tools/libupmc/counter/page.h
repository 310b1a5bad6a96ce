/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The arithmetic of an event's mapped page. Only the counted thread may use it:
 * the kernel then changes the page only in interrupts of the reader, so that the
 * lock needs no more than compiler barriers.
 */
#ifndef UPMC_COUNTER_PAGE_H
#define UPMC_COUNTER_PAGE_H

#include <upmc.h>

#include "registers.h"

/* What is read between two of these is true if they return the same. */
static inline uint32_t upmc_page_sequence(const struct perf_event_mmap_page *page)
{
	uint32_t sequence;

	asm volatile("" : : : "memory");
	sequence = *(const volatile uint32_t *)&page->lock;
	asm volatile("" : : : "memory");
	return sequence;
}

/* Whether the event is in a register now, and which. */
static inline bool upmc_page_in_register(const struct perf_event_mmap_page *page, uint32_t *number)
{
	/* Index 0, for none, wraps around. */
	*number = *(const volatile uint32_t *)&page->index - 1;
	return *number < UPMC_NR_REGISTERS;
}

/* The kernel starts a register below zero, and it is narrower than the count. */
static inline uint64_t upmc_page_count(const struct perf_event_mmap_page *page, uint64_t raw,
				       uint64_t unused_bits)
{
	return page->offset + (uint64_t)((int64_t)(raw << unused_bits) >> unused_bits);
}

/* Nanoseconds since the page's times were true. Needs cap_user_time. */
static inline uint64_t upmc_page_age_ns(const struct perf_event_mmap_page *page, uint64_t clock)
{
	if (page->cap_user_time_short)
		clock = page->time_cycles + ((clock - page->time_cycles) & page->time_mask);
	return page->time_offset +
	       (uint64_t)((__uint128_t)clock * page->time_mult >> page->time_shift);
}

#endif
