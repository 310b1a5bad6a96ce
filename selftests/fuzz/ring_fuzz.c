// SPDX-License-Identifier: GPL-2.0-only
/* A perf ring of two buffers. The input is a struct shape, and then the bytes of both. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "harness.h"
#include "lib/text.h"
#include "ring/record.h"
#include "ring/ring.h"

#define NR_BUFFERS	2
#define BUFFER_BYTES	512

struct shape {
	uint8_t by_frequency, has_callers;	/* in their lowest bits */
	uint16_t first_buffer_bytes;
	int32_t start_word;			/* so that records and positions wrap */
};

static struct upmc_ring ring;

void set_up(void)
{
}

/* No larger than it must be, so that ASan sees a read past its end. */
static struct upmc_cpu_buffer make_buffer(uint64_t start, const char *data, size_t size)
{
	struct perf_event_mmap_page *page = xcalloc(1, sizeof(*page) + BUFFER_BYTES);

	page->data_offset = sizeof(*page);
	page->data_size = BUFFER_BYTES;
	page->data_tail = start;
	page->data_head = start + size;
	for (size_t i = 0; i < size; i++)
		((char *)(page + 1))[(start + i) % BUFFER_BYTES] = data[i];
	return (struct upmc_cpu_buffer){ .page = page, .is_set_up = true };
}

static uint64_t bytes_waiting(void)
{
	uint64_t bytes = 0;

	for (int i = 0; i < NR_BUFFERS; i++)
		bytes += ring.buffers[i].page->data_head - ring.buffers[i].page->data_tail;
	return bytes;
}

/* ASan would not see a pointer into what an earlier record has left. */
static void check_record(const struct upmc_record *record)
{
	const char *end = (char *)ring.words + ((struct perf_event_header *)ring.words)->size;

	EXPECT(!record->name || record->name + strlen(record->name) < end, "");
	EXPECT(!record->callers || (char *)(record->callers + record->nr_callers) <= end, "");
	for (size_t i = 0; record->callers && i < record->nr_callers; i++)
		EXPECT(record->callers[i] < PERF_CONTEXT_MAX, "");
	EXPECT((record->type == UPMC_RECORD_LOST) == (record->lost > 0), "");
}

static void read_ring(void)
{
	uint64_t before = bytes_waiting();
	const struct upmc_record *record;
	int found;

	forget_error();
	while ((found = upmc_ring_next(&ring, &record)) > 0) {
		check_record(record);
		EXPECT(bytes_waiting() < before, "");
		before = bytes_waiting();
	}
	if (found)
		expect_reason(found);
	else
		EXPECT(!bytes_waiting(), "");
}

void fuzz(char *data, size_t size)
{
	struct upmc_cpu_buffer buffers[NR_BUFFERS];
	struct shape shape;
	uint64_t start;
	size_t first;

	if (size < sizeof(shape))
		return;
	memcpy(&shape, data, sizeof(shape));
	data += sizeof(shape);
	size -= sizeof(shape);
	first = MIN(shape.first_buffer_bytes, size);
	start = (uint64_t)shape.start_word * sizeof(uint64_t);
	buffers[0] = make_buffer(start, data, first);
	buffers[1] = make_buffer(start, data + first, size - first);

	ring.buffers = buffers;
	ring.nr_buffers = NR_BUFFERS;
	ring.attr = (struct perf_event_attr){ .freq = shape.by_frequency & 1, .sample_period = 1 };
	upmc_record_request(&ring.attr, shape.has_callers & 1);
	read_ring();
	for (int i = 0; i < NR_BUFFERS; i++)
		free(buffers[i].page);
	ring.buffers = NULL;
}
