// SPDX-License-Identifier: LGPL-2.1-or-later
/* Using an open ring. */
#include <errno.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "error.h"
#include "private.h"
#include "record.h"
#include "ring.h"

#define WAKEUP_BATCH 64

static int check(const struct upmc_ring *ring)
{
	return ring->buffers[0].is_set_up ? 0 : upmc_fail_forked("ring");
}

static int command(struct upmc_ring *ring, unsigned long request, const char *verb)
{
	int err = check(ring);

	for (unsigned int i = 0; !err && i < ring->nr_sources; i++)
		if (TEMP_FAILURE_RETRY(ioctl(ring->sources[i].fd, request, 0)))
			err = upmc_fail(errno, "cannot %s the ring: %m", verb);
	return err;
}

int upmc_ring_start(struct upmc_ring *ring)
{
	return command(ring, PERF_EVENT_IOC_ENABLE, "start");
}

int upmc_ring_stop(struct upmc_ring *ring)
{
	return command(ring, PERF_EVENT_IOC_DISABLE, "stop");
}

int upmc_ring_fd(const struct upmc_ring *ring)
{
	return check(ring) ?: ring->epoll_fd;
}

int upmc_ring_ended(const struct upmc_ring *ring)
{
	return ring->ended;
}

/*
 * The kernel gives a buffer's total of lost records in two ways: in PERF_RECORD_LOST, and
 * through read(). @total is from either. Returns the part that the caller has not yet been told
 * of.
 */
static uint64_t report_loss(struct upmc_cpu_buffer *buffer, uint64_t total)
{
	uint64_t unreported = total > buffer->lost_reported ? total - buffer->lost_reported : 0;

	buffer->lost_reported += unreported;
	return unreported;
}

static int find_oldest(struct upmc_ring *ring, struct upmc_cpu_buffer **oldest)
{
	uint64_t oldest_ns = 0;

	*oldest = NULL;
	for (struct upmc_cpu_buffer *buffer = ring->buffers;
	     buffer < ring->buffers + ring->nr_buffers; buffer++) {
		uint64_t time_ns = 0;
		int found = buffer->page ? upmc_buffer_peek(buffer->page, &time_ns) : 0;

		if (found < 0)
			return found;
		if (found && (!*oldest || time_ns < oldest_ns)) {
			*oldest = buffer;
			oldest_ns = time_ns;
		}
	}
	return 0;
}

/* Returns 1 with ring->record filled, 0, or a negative errno. */
static int take_oldest(struct upmc_ring *ring)
{
	struct upmc_record *record = &ring->record;

	do {
		struct upmc_cpu_buffer *buffer;
		int err = find_oldest(ring, &buffer);

		if (err || !buffer)
			return err;
		buffer->taken += upmc_buffer_take(buffer->page, ring->words);
		err = upmc_record_decode(&ring->attr, ring->words, record);
		if (err)
			return err;
		if (record->type == UPMC_RECORD_LOST) {
			buffer->lost_in_records += record->lost;
			record->lost = report_loss(buffer, buffer->lost_in_records);
		}
	} while (record->type == UPMC_RECORD_LOST && !record->lost);
	return 1;
}

static int count_losses(const struct upmc_ring *ring, const struct upmc_cpu_buffer *buffer,
			uint64_t *total)
{
	*total = 0;
	for (unsigned int i = 0; i < ring->nr_sources; i++) {
		struct { uint64_t count, lost; } data;
		ssize_t got;

		if (ring->sources[i].buffer != buffer)
			continue;
		got = TEMP_FAILURE_RETRY(read(ring->sources[i].fd, &data, sizeof(data)));
		if (!got)
			return upmc_fail(EBUSY, "the event is pinned and found no free counter: %s",
					 "stop other pinned events, and open the ring again");
		if (got != sizeof(data))
			return upmc_fail(got < 0 ? errno : EIO, "cannot count the ring's losses");
		*total += data.lost;
	}
	return 0;
}

/* The kernel tells of a loss only with its next record, which may never come. */
static int take_silent_loss(struct upmc_ring *ring)
{
	for (struct upmc_cpu_buffer *buffer = ring->buffers;
	     buffer < ring->buffers + ring->nr_buffers; buffer++) {
		uint64_t total, unreported;
		struct timespec now;
		int err;

		/* The buffer never came near to being full, so it has lost nothing. */
		if (!buffer->page || (buffer->taken + UPMC_MAX_RECORD < buffer->page->data_size &&
				      !ring->attr.pinned)) {
			buffer->taken = 0;
			continue;
		}
		err = count_losses(ring, buffer, &total);
		if (err)
			return err;
		buffer->taken = 0;
		unreported = report_loss(buffer, total);
		if (!unreported)
			continue;
		clock_gettime(CLOCK_MONOTONIC, &now);
		ring->record = (struct upmc_record){
			.type = UPMC_RECORD_LOST,
			.time_ns = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec,
			.cpu = buffer->cpu,
			.pid = -1,
			.tid = -1,
			.lost = unreported,
		};
		return 1;
	}
	return 0;
}

/* A source that has hung up would wake poll() for ever. Only the last is left to do so. */
static int clear_wakeups(struct upmc_ring *ring)
{
	struct epoll_event ready[WAKEUP_BATCH];
	int nr = WAKEUP_BATCH;

	while (nr == WAKEUP_BATCH && ring->nr_hung_up < ring->nr_sources) {
		nr = (int)TEMP_FAILURE_RETRY(epoll_wait(ring->epoll_fd, ready, WAKEUP_BATCH, 0));
		if (nr < 0)
			return upmc_fail(errno, "cannot poll the ring: %m");
		for (int i = 0; i < nr; i++)
			if ((ready[i].events & EPOLLHUP) && ++ring->nr_hung_up < ring->nr_sources)
				epoll_ctl(ring->epoll_fd, EPOLL_CTL_DEL, ready[i].data.fd, NULL);
	}
	return 0;
}

int upmc_ring_next(struct upmc_ring *ring, const struct upmc_record **record)
{
	/* The second look finds a record whose wake-up has just been cleared. */
	int found = check(ring) ?: take_oldest(ring) ?: clear_wakeups(ring) ?: take_oldest(ring) ?:
		    take_silent_loss(ring);

	if (found > 0)
		*record = &ring->record;
	else if (!found)
		ring->ended = ring->nr_hung_up == ring->nr_sources;
	return found;
}
