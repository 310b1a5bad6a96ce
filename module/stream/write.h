/* SPDX-License-Identifier: GPL-2.0-only */
/* The writing end. It works in any context with preemption off, and never allocates or locks. */
#ifndef KPMC_STREAM_WRITE_H
#define KPMC_STREAM_WRITE_H

#include <linux/ktime.h>
#include <linux/percpu.h>
#include <linux/pid_namespace.h>
#include <linux/sched.h>

#include "stream.h"

static_assert(sizeof_field(struct kpmc_record, comm) == TASK_COMM_LEN);

struct kpmc_writer {
	struct kpmc_stream *stream;
	struct kpmc_cpu_buffer *buffer;
	unsigned int nr_outer;		/* writers that this one has interrupted */
};

static __always_inline u64 *kpmc_record_values(struct kpmc_record *record)
{
	return (u64 *)(record + 1);
}

static __always_inline void kpmc_name_task(const struct kpmc_stream *stream,
					   struct kpmc_record *record)
{
	if (likely(stream->pid_ns == &init_pid_ns)) {
		record->pid = current->tgid;
		record->tid = current->pid;
	} else {
		record->pid = task_tgid_nr_ns(current, stream->pid_ns);
		record->tid = task_pid_nr_ns(current, stream->pid_ns);
	}
	/* Without the task's lock a new name can come out mixed, but always terminated. */
	memcpy(record->comm, current->comm, TASK_COMM_LEN);
	record->comm[TASK_COMM_LEN - 1] = '\0';
}

static __always_inline struct kpmc_record *kpmc_reserve(struct kpmc_cpu_buffer *buffer, size_t size)
{
	unsigned long start;

	do {
		start = local_read(&buffer->reserved);
		/* Pairs with consume(): the reader is done with what we overwrite. */
		if (unlikely(start + size - smp_load_acquire(&buffer->read) > buffer->bytes))
			return NULL;
	} while (unlikely(local_cmpxchg(&buffer->reserved, start, start + size) != start));
	return kpmc_buffer_at(buffer, start);
}

/*
 * Returns a record in the ring, with its sizes, type, CPU and time set. The caller writes all
 * the rest. When the ring is full, it is the new record that is lost, and this returns NULL.
 * kpmc_write_end() must follow in either case. @time_ns is from ktime_get_mono_fast_ns().
 */
static __always_inline struct kpmc_record *
kpmc_write_begin(struct kpmc_writer *writer, struct kpmc_stream *stream, u16 type, size_t nr_values,
		 u64 time_ns)
{
	size_t size = sizeof(struct kpmc_record) + nr_values * sizeof(u64);
	struct kpmc_cpu_buffer *buffer = raw_cpu_ptr(stream->buffers);
	struct kpmc_record *record;

	*writer = (struct kpmc_writer){ stream, buffer, READ_ONCE(buffer->nr_writers) };
	local_inc(&buffer->produced);
	WRITE_ONCE(buffer->nr_writers, writer->nr_outer + 1);
	barrier();
	record = kpmc_reserve(buffer, size);
	if (unlikely(!record)) {
		local_inc(&buffer->lost);
		return NULL;
	}
	record->size = size;
	record->type = type;
	record->values_at = sizeof(*record);
	record->nr_values = nr_values;
	record->cpu = raw_smp_processor_id();
	record->time_ns = time_ns;
	return record;
}

/* Writers interrupt each other and end in reverse order, so the outermost publishes for all. */
static __always_inline void kpmc_publish(struct kpmc_cpu_buffer *buffer, unsigned int nr_outer)
{
	unsigned long end;

	if (unlikely(nr_outer)) {
		WRITE_ONCE(buffer->nr_writers, nr_outer);
		return;
	}
	do {
		WRITE_ONCE(buffer->nr_writers, 1);
		barrier();
		end = local_read(&buffer->reserved);
		/* Pairs with peek(). */
		smp_store_release(&buffer->written, end);
		WRITE_ONCE(buffer->nr_writers, 0);
		barrier();
	} while (unlikely(end != local_read(&buffer->reserved)));
}

static __always_inline void kpmc_write_end(struct kpmc_writer writer)
{
	struct kpmc_cpu_buffer *buffer = writer.buffer;
	struct kpmc_stream *stream = writer.stream;

	kpmc_publish(buffer, writer.nr_outer);
	if (READ_ONCE(buffer->written) - READ_ONCE(buffer->read) < stream->wakeup_bytes)
		return;
	/* Pairs with is_ready(): it sees our record, or we see that it sleeps. */
	smp_mb();
	if (READ_ONCE(stream->has_sleeper)) {
		WRITE_ONCE(stream->has_sleeper, false);
		irq_work_queue(&stream->wakeup);
	}
}

#endif
