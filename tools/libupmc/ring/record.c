// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <string.h>
#include <time.h>

#include "error.h"
#include "record.h"

/* It follows a sample's address, and ends every other record. */
struct origin {
	int32_t pid, tid;
	uint64_t time_ns;
	int32_t cpu, reserved;
};

#define WORD		sizeof(uint64_t)
#define ORIGIN_WORDS	(sizeof(struct origin) / WORD)

void upmc_record_request(struct perf_event_attr *attr, bool callchain)
{
	attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
	/* With this and a fixed period, a software event would sample every occurrence. */
	if (attr->freq)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	if (callchain)
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_id_all = 1;
	attr->mmap = 1;
	attr->comm = 1;
	attr->comm_exec = 1;
	attr->task = 1;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
}

int upmc_fail_record(const struct perf_event_header *header)
{
	return upmc_fail(EBADMSG, "the ring holds a malformed record, of type %u and %u bytes",
			 header->type, header->size);
}

static int origin_offset(const struct perf_event_header *header)
{
	bool is_sample = header->type == PERF_RECORD_SAMPLE;

	if (header->size % WORD || header->size < (1 + is_sample + ORIGIN_WORDS) * WORD)
		return upmc_fail_record(header);
	return (int)(is_sample ? 2 * WORD : header->size - sizeof(struct origin));
}

int upmc_record_time_offset(const struct perf_event_header *header)
{
	int offset = origin_offset(header);

	return offset < 0 ? offset : offset + (int)offsetof(struct origin, time_ns);
}

/* The words that are still to be decoded. Taking too many sets @overrun. */
struct cursor {
	uint64_t *next, *end;
	bool overrun;
};

static uint64_t take_word(struct cursor *cursor)
{
	cursor->overrun |= cursor->next == cursor->end;
	return cursor->overrun ? 0 : *cursor->next++;
}

static void take_pair(struct cursor *cursor, int32_t *first, int32_t *second)
{
	uint64_t word = take_word(cursor);

	memcpy(first, &word, sizeof(*first));
	memcpy(second, (char *)&word + sizeof(*first), sizeof(*second));
}

static const char *take_text(struct cursor *cursor)
{
	cursor->overrun |= !memchr(cursor->next, '\0', (size_t)(cursor->end - cursor->next) * WORD);
	return (const char *)cursor->next;
}

/* Without the markers that say whose addresses follow. */
static void take_callers(struct cursor *cursor, struct upmc_record *record)
{
	uint64_t nr = take_word(cursor), *callers = cursor->next;

	for (; nr && !cursor->overrun; nr--) {
		uint64_t address = take_word(cursor);

		if (!cursor->overrun && address < PERF_CONTEXT_MAX)
			callers[record->nr_callers++] = address;
	}
	record->callers = callers;
}

static void take_sample(const struct perf_event_attr *attr, struct cursor *cursor,
			struct upmc_record *record)
{
	record->address = take_word(cursor);
	cursor->next += ORIGIN_WORDS;
	record->period = attr->freq ? take_word(cursor) : attr->sample_period;
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		take_callers(cursor, record);
}

/* The origin's thread is the one that wrote the record, and the body's the one it is about. */
static enum upmc_record_type take_body(const struct perf_event_attr *attr, uint32_t type,
				       struct cursor *cursor, struct upmc_record *record)
{
	switch (type) {
	case PERF_RECORD_SAMPLE:
		take_sample(attr, cursor, record);
		return UPMC_RECORD_SAMPLE;
	case PERF_RECORD_MMAP:
		take_pair(cursor, &record->pid, &record->tid);
		record->address = take_word(cursor);
		record->length = take_word(cursor);
		record->offset = take_word(cursor);
		record->name = take_text(cursor);
		return UPMC_RECORD_MMAP;
	case PERF_RECORD_COMM:
		take_pair(cursor, &record->pid, &record->tid);
		record->name = take_text(cursor);
		return UPMC_RECORD_COMM;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		take_pair(cursor, &record->pid, &record->parent_pid);
		take_pair(cursor, &record->tid, &record->parent_tid);
		return type == PERF_RECORD_FORK ? UPMC_RECORD_FORK : UPMC_RECORD_EXIT;
	case PERF_RECORD_LOST:
		/* The event's id comes first. */
		take_word(cursor);
		record->lost = take_word(cursor);
		return UPMC_RECORD_LOST;
	case PERF_RECORD_THROTTLE:
		return UPMC_RECORD_THROTTLE;
	case PERF_RECORD_UNTHROTTLE:
		return UPMC_RECORD_UNTHROTTLE;
	default:
		return UPMC_RECORD_OTHER;
	}
}

int upmc_record_decode(const struct perf_event_attr *attr, uint64_t *words,
		       struct upmc_record *record)
{
	struct perf_event_header header;
	struct cursor cursor = { .next = words + 1 };
	struct origin origin;
	int offset;

	memcpy(&header, words, sizeof(header));
	offset = origin_offset(&header);
	if (offset < 0)
		return offset;
	memcpy(&origin, (char *)words + offset, sizeof(origin));
	*record = (struct upmc_record){
		.time_ns = origin.time_ns,
		.cpu = origin.cpu,
		.pid = origin.pid,
		.tid = origin.tid,
	};
	cursor.end = words + header.size / WORD -
		     (header.type == PERF_RECORD_SAMPLE ? 0 : ORIGIN_WORDS);
	record->type = take_body(attr, header.type, &cursor, record);
	if (record->type == UPMC_RECORD_SAMPLE &&
	    (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL)
		record->flags = UPMC_RECORD_KERNEL;
	if (record->type == UPMC_RECORD_COMM && (header.misc & PERF_RECORD_MISC_COMM_EXEC))
		record->flags = UPMC_RECORD_EXEC;
	return cursor.overrun ? upmc_fail_record(&header) : 0;
}
