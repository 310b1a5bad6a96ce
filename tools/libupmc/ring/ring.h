/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_RING_RING_H
#define UPMC_RING_RING_H

#include <stdbool.h>
#include <upmc.h>

#include "buffer.h"

/* The ring buffer of one CPU, or of a lone thread. It is zero in a forked child: see private.h. */
struct upmc_cpu_buffer {
	struct perf_event_mmap_page *page;	/* NULL until an event needs it */
	int fd;				/* of the event that was mapped */
	int cpu;			/* or -1 */
	bool is_set_up;			/* false in a forked child */
	uint64_t taken;			/* bytes, since losses were last looked for */
	uint64_t lost_in_records;	/* as the kernel's records have told us */
	uint64_t lost_reported;		/* as we have told the caller */
};

/* A perf event. */
struct upmc_source {
	int fd;
	struct upmc_cpu_buffer *buffer;
};

struct upmc_ring {
	struct upmc_cpu_buffer *buffers;
	struct upmc_source *sources;
	unsigned int nr_buffers, nr_sources;
	size_t mapping_size;
	struct perf_event_attr attr;	/* of any source: their records are alike */
	int epoll_fd;
	unsigned int nr_hung_up;	/* sources whose threads have exited */
	bool ended;
	struct upmc_record record;
	uint64_t words[UPMC_MAX_RECORD / sizeof(uint64_t)];
};

#endif
