// SPDX-License-Identifier: LGPL-2.1-or-later
#include <string.h>
#include <sys/param.h>

#include "buffer.h"
#include "record.h"

/* The page says where the data is, so no page size is assumed. */
static void copy_out(const struct perf_event_mmap_page *page, uint64_t position, void *copy,
		     size_t size)
{
	const char *data = (const char *)page + page->data_offset;
	size_t start = position & (page->data_size - 1);
	size_t before_wrap = MIN(size, page->data_size - start);

	memcpy(copy, data + start, before_wrap);
	memcpy((char *)copy + before_wrap, data, size - before_wrap);
}

int upmc_buffer_peek(const struct perf_event_mmap_page *page, uint64_t *time_ns)
{
	/* Pairs with the kernel's barrier between a record and the head. */
	uint64_t waiting = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE) - page->data_tail;
	struct perf_event_header header;
	int time_at;

	if (!waiting)
		return 0;
	copy_out(page, page->data_tail, &header, sizeof(header));
	if (waiting > page->data_size || header.size > waiting)
		return upmc_fail_record(&header);
	time_at = upmc_record_time_offset(&header);
	if (time_at < 0)
		return time_at;
	copy_out(page, page->data_tail + (uint64_t)time_at, time_ns, sizeof(*time_ns));
	return 1;
}

unsigned int upmc_buffer_take(struct perf_event_mmap_page *page, void *copy)
{
	struct perf_event_header header;

	copy_out(page, page->data_tail, &header, sizeof(header));
	copy_out(page, page->data_tail, copy, header.size);
	/* From here on the kernel may overwrite it. */
	__atomic_store_n(&page->data_tail, page->data_tail + header.size, __ATOMIC_RELEASE);
	return header.size;
}
