// SPDX-License-Identifier: GPL-2.0-only
/* The writing end. Nothing here sleeps, allocates or locks. */
#include <linux/ktime.h>
#include <linux/percpu.h>
#include <linux/pid_namespace.h>
#include <linux/sched.h>

#include "stream.h"

static_assert(sizeof_field(struct kpmc_record, comm) == TASK_COMM_LEN);

static __always_inline void name_task(const struct kpmc_stream *stream, struct kpmc_record *record)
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

/* When the ring is full, it is the new record that is lost. */
static __always_inline bool put(struct kpmc_cpu_buffer *buffer, const struct kpmc_record *record)
{
	unsigned long start;

	do {
		start = local_read(&buffer->reserved);
		/* Pairs with consume(): the reader is done with what we overwrite. */
		if (unlikely(start + record->size - smp_load_acquire(&buffer->read) >
			     buffer->bytes))
			return false;
	} while (local_cmpxchg(&buffer->reserved, start, start + record->size) != start);
	memcpy(kpmc_buffer_at(buffer, start), record, record->size);
	return true;
}

/* Writers interrupt each other and end in reverse order, so the outermost publishes for all. */
static __always_inline void end_writing(struct kpmc_cpu_buffer *buffer, unsigned int nr_outer)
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

static __always_inline void wake_if_due(struct kpmc_stream *stream, struct kpmc_cpu_buffer *buffer)
{
	if (READ_ONCE(buffer->written) - READ_ONCE(buffer->read) < stream->wakeup_bytes)
		return;
	/* Pairs with is_ready(): it sees our record, or we see that it sleeps. */
	smp_mb();
	if (READ_ONCE(stream->has_sleeper)) {
		WRITE_ONCE(stream->has_sleeper, false);
		irq_work_queue(&stream->wakeup);
	}
}

void kpmc_stream_write(struct kpmc_stream *stream, struct kpmc_record *record)
{
	struct kpmc_cpu_buffer *buffer = raw_cpu_ptr(stream->buffers);
	unsigned int nr_outer = READ_ONCE(buffer->nr_writers);

	record->values_at = sizeof(*record);
	record->size = sizeof(*record) + record->nr_values * sizeof(u64);
	record->cpu = raw_smp_processor_id();
	record->time_ns = ktime_get_mono_fast_ns();
	name_task(stream, record);

	local_inc(&buffer->produced);
	WRITE_ONCE(buffer->nr_writers, nr_outer + 1);
	barrier();
	if (unlikely(!put(buffer, record)))
		local_inc(&buffer->lost);
	end_writing(buffer, nr_outer);
	wake_if_due(stream, buffer);
}
