// SPDX-License-Identifier: GPL-2.0-only
/* The reading end. */
#include <linux/percpu.h>
#include <linux/poll.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "stream.h"

struct room {
	char __user *next;
	size_t left;
};

static int give(struct room *room, const struct kpmc_record *record)
{
	if (record->size > room->left)
		return -EMSGSIZE;
	if (copy_to_user(room->next, record, record->size))
		return -EFAULT;
	room->next += record->size;
	room->left -= record->size;
	return 0;
}

static int give_loss(struct room *room, struct kpmc_lane *lane, unsigned int cpu)
{
	unsigned long lost = local_read(&lane->lost);
	struct kpmc_record record;
	int err;

	if (lost == lane->lost_reported)
		return 0;
	memset(&record, 0, sizeof(record));
	record.size = sizeof(record);
	record.type = KPMC_RECORD_LOST;
	record.values_at = sizeof(record);
	record.cpu = cpu;
	record.lost = lost - lane->lost_reported;
	err = give(room, &record);
	if (!err)
		WRITE_ONCE(lane->lost_reported, lost);
	return err;
}

static void peek(struct kpmc_lane *lane)
{
	/* Pairs with end_writing(). */
	bool is_empty = smp_load_acquire(&lane->written) == lane->read;

	lane->oldest = is_empty ? NULL : kpmc_lane_at(lane, lane->read);
}

static void consume(struct kpmc_lane *lane)
{
	/* Pairs with put(). */
	smp_store_release(&lane->read, lane->read + lane->oldest->size);
	peek(lane);
}

/* Or -1. @rival_ns gets the time of the oldest record on any other CPU. */
static int find_oldest(const struct kpmc_stream *stream, u64 *rival_ns)
{
	u64 oldest_ns = U64_MAX;
	int cpu, found = -1;

	*rival_ns = U64_MAX;
	for_each_possible_cpu(cpu) {
		const struct kpmc_record *record = per_cpu_ptr(stream->lanes, cpu)->oldest;

		if (!record)
			continue;
		*rival_ns = min(*rival_ns, max(oldest_ns, record->time_ns));
		if (record->time_ns < oldest_ns) {
			oldest_ns = record->time_ns;
			found = cpu;
		}
	}
	return found;
}

/* A record is consumed only once it has been copied, so a fault loses nothing. */
static int give_records(struct kpmc_stream *stream, struct room *room)
{
	u64 rival_ns;
	int cpu;

	while ((cpu = find_oldest(stream, &rival_ns)) >= 0) {
		struct kpmc_lane *lane = per_cpu_ptr(stream->lanes, cpu);

		do {
			int err = give(room, lane->oldest);

			if (err)
				return err;
			consume(lane);
			cond_resched();
		} while (lane->oldest && lane->oldest->time_ns <= rival_ns);
	}
	return 0;
}

ssize_t kpmc_stream_read(struct kpmc_stream *stream, char __user *user, size_t size)
{
	struct room room = { .next = user, .left = size };
	int cpu, err = 0;

	if (size < KPMC_MAX_RECORD)
		return -EMSGSIZE;
	if (mutex_lock_interruptible(&stream->read_lock))
		return -ERESTARTSYS;
	for_each_possible_cpu(cpu) {
		err = err ?: give_loss(&room, per_cpu_ptr(stream->lanes, cpu), cpu);
		peek(per_cpu_ptr(stream->lanes, cpu));
	}
	err = err ?: give_records(stream, &room);
	mutex_unlock(&stream->read_lock);
	return room.left < size ? size - room.left : err;
}

static bool is_ready(struct kpmc_stream *stream)
{
	int cpu;

	/* Pairs with wake_if_due(). */
	smp_store_mb(stream->has_sleeper, true);
	for_each_possible_cpu(cpu) {
		struct kpmc_lane *lane = per_cpu_ptr(stream->lanes, cpu);
		long waiting = READ_ONCE(lane->written) - READ_ONCE(lane->read);

		/* Another reader may have gone past the first of those two. */
		if (waiting >= (long)stream->wakeup_bytes ||
		    local_read(&lane->lost) != READ_ONCE(lane->lost_reported))
			return true;
	}
	return false;
}

bool kpmc_stream_poll(struct kpmc_stream *stream, struct file *file,
		      struct poll_table_struct *table)
{
	poll_wait(file, &stream->sleepers, table);
	return is_ready(stream);
}

int kpmc_stream_wait(struct kpmc_stream *stream)
{
	return wait_event_interruptible(stream->sleepers, is_ready(stream));
}
