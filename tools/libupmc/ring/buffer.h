/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reading end of one of perf's ring buffers. */
#ifndef UPMC_RING_BUFFER_H
#define UPMC_RING_BUFFER_H

#include <linux/perf_event.h>
#include <stdint.h>

/* A record's size has 16 bits. */
#define UPMC_MAX_RECORD 65536

/* Returns 1 with the time of the oldest record, 0 if there is none, or -EBADMSG. */
int upmc_buffer_peek(const struct perf_event_mmap_page *page, uint64_t *time_ns);

/* Moves the record that was peeked at to @copy, in one piece, and returns its size. */
unsigned int upmc_buffer_take(struct perf_event_mmap_page *page, void *copy);

#endif
