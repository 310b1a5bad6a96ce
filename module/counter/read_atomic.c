// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads in atomic context. Nothing here sleeps, allocates or locks, and it is
 * all out of reach of kprobes and ftrace, whose handlers call it.
 */
#include <linux/hardirq.h>
#include <linux/irqflags.h>
#include <linux/kprobes.h>
#include <linux/moduleparam.h>
#include <linux/percpu.h>

#include "common/events.h"
#include "compat/compiler.h"
#include "compat/perf.h"
#include "read_atomic.h"

static bool direct = true;
module_param(direct, bool, 0644);
MODULE_PARM_DESC(direct, "Let counters opened from now on be read from their registers");

enum kpmc_path kpmc_initial_path(const struct kpmc_event *spec, const struct perf_event *event)
{
	if (event->attr.inherit || kpmc_arch_needs_sleep(event))
		return KPMC_PATH_NONE;
	if (spec->type == PERF_TYPE_TRACEPOINT ||
	    (spec->type == PERF_TYPE_SOFTWARE && !kpmc_is_clock(spec)))
		return KPMC_PATH_MEMORY;
	if (READ_ONCE(direct) && kpmc_arch_is_core(event) && kpmc_arch_mask(event))
		return KPMC_PATH_UNPROVEN;
	return KPMC_PATH_DRIVER;
}

const struct perf_event kpmc_no_event = { .hw = { .idx = -1, .state = PERF_HES_STOPPED } };

DEFINE_PER_CPU(bool, kpmc_driver_at_rest);

static nokprobe_inline bool may_be_reloading(void)
{
	return kpmc_arch_may_be_reloading() && !raw_cpu_read(kpmc_driver_at_rest);
}

/* An NMI can spoil one try. If the second fails too, we have interrupted the driver's update. */
static noinline int read_register(const struct perf_event *event, u64 mask, u64 *count)
{
	for (int tries = 0; tries < 2 && kpmc_arch_has_run(event); tries++) {
		enum kpmc_direct_verdict verdict =
			kpmc_sample_register(event, kpmc_arch_running(), mask, count);

		if (verdict == KPMC_DIRECT_EXACT ||
		    (verdict == KPMC_DIRECT_OVERFLOWED && !may_be_reloading()))
			return 0;
	}
	return -EAGAIN;
}

NOKPROBE_SYMBOL(read_register);

/*
 * pmu->read() writes to the event, and inside another update or a reload it
 * corrupts the count for good. perf holds the context's lock whenever it calls
 * the driver. We only look at that lock: a holder on another CPU costs a
 * needless refusal, never a wait.
 */
static nokprobe_inline bool inside_perf(const struct kpmc_slot *slot, struct perf_event *event)
{
	return slot->in_driver || raw_spin_is_locked(&event->ctx->lock) ||
	       (READ_ONCE(event->hw.state) & PERF_HES_STOPPED);
}

/* Drivers also update from their own interrupts, without that lock. */
static nokprobe_inline bool inside_driver_interrupt(struct perf_event *event)
{
	if (event->pmu->task_ctx_nr == perf_sw_context)
		return false;
	if (kpmc_arch_is_core(event))
		return may_be_reloading();
	/* An NMI counts as one hard interrupt itself. */
	return hardirq_count() > HARDIRQ_OFFSET;
}

static nokprobe_inline u64 call_driver(struct kpmc_slot *slot, struct perf_event *event)
{
	WRITE_ONCE(slot->in_driver, true);
	barrier();
	event->pmu->read(event);
	barrier();
	WRITE_ONCE(slot->in_driver, false);
	return local64_read(&event->count);
}

static nokprobe_inline void allow_fast_reads(struct kpmc_slot *slot, const struct perf_event *event)
{
	WRITE_ONCE(slot->fast_cpu, slot->cpu);
	WRITE_ONCE(slot->fast_event, event);
	/* Pairs with publish_slot(): it undoes this store, or we see that the event has gone. */
	smp_mb();
	if (rcu_access_pointer(slot->event) != event)
		WRITE_ONCE(slot->fast_event, &kpmc_no_event);
}

/* Checks direct reads against the driver's own, to choose the slot's path from now on. */
static nokprobe_inline int prove_path(struct kpmc_slot *slot, struct perf_event *event, u64 *count)
{
	enum kpmc_path path = KPMC_PATH_DRIVER;
	u64 mask = kpmc_arch_mask(event);
	u64 before, after;
	int err;

	if (inside_perf(slot, event))
		return -EAGAIN;
	err = read_register(event, mask, &before);
	if (err && may_be_reloading())
		return -EAGAIN;
	*count = call_driver(slot, event);

	if (!err && !read_register(event, mask, &after))
		path = kpmc_direct_judge(before, *count, after);
	/* Write the mask first, because an NMI that sees the new path will use it. */
	WRITE_ONCE(slot->mask, mask);
	if (path == KPMC_PATH_DIRECT && kpmc_arch_fast_mask(mask) == mask)
		allow_fast_reads(slot, event);
	WRITE_ONCE(slot->path, path);
	return 0;
}

static nokprobe_inline int why_not_here(const struct perf_event *event)
{
	if (READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR || kpmc_is_revoked(event))
		return -EBUSY;
	if ((event->attach_state & PERF_ATTACH_TASK) && event->hw.target != current)
		return -ESRCH;
	return -EAGAIN;
}

noinline int kpmc_read_slot(struct kpmc_slot *slot, struct perf_event *event, u64 *value)
{
	u64 count;
	int err = 0;

	if (!event)
		return READ_ONCE(slot->error);
	if (READ_ONCE(event->oncpu) != slot->cpu)
		return why_not_here(event);

	switch (READ_ONCE(slot->path)) {
	case KPMC_PATH_DIRECT:
		err = read_register(event, READ_ONCE(slot->mask), &count);
		break;
	case KPMC_PATH_MEMORY:
		count = local64_read(&event->count);
		break;
	case KPMC_PATH_UNPROVEN:
		err = prove_path(slot, event, &count);
		break;
	case KPMC_PATH_DRIVER:
		if (inside_perf(slot, event) || inside_driver_interrupt(event))
			return -EAGAIN;
		count = call_driver(slot, event);
		break;
	default:
		return -EAGAIN;
	}
	if (!err)
		*value = count + READ_ONCE(slot->offset);
	return err;
}

NOKPROBE_SYMBOL(kpmc_read_slot);

static noinline __flatten int read_slow(struct kpmc_set *set, unsigned int index, u64 *value)
{
	struct kpmc_slot *slot;
	unsigned long flags;
	int err;

	if (index >= set->nr_events)
		return -EINVAL;
	raw_local_irq_save(flags);
	slot = raw_cpu_ptr(set->slots) + index;
	err = kpmc_read_slot(slot, kpmc_slot_event(slot), value);
	raw_local_irq_restore(flags);
	return err;
}

NOKPROBE_SYMBOL(read_slow);

/**
 * kpmc_read() - read one event on this CPU
 * @set: the set
 * @index: the event's position in the set
 * @value: gets the count, the same one as kpmc_read_cpu() gives. It is left
 *	alone on failure.
 *
 * For a task's set, this is the task's whole count, and the task must be the
 * current one. Two values can be subtracted if they come from the same CPU or
 * task and nothing stopped the counter in between; kpmc_snapshot() checks that.
 *
 * Context: Any, including kprobe, tracepoint, IRQ and NMI handlers.
 * Return:
 * * 0           - success
 * * -EINVAL     - @index is out of range
 * * -ENODATA    - the set is stopped
 * * -ENODEV     - the set has no counter on this CPU
 * * -ESRCH      - the set's task is not the current one
 * * -EBUSY      - the counter was evicted
 * * -EOPNOTSUPP - this CPU does not count the event, or it takes a sleeping read
 * * -EAGAIN     - the event is multiplexed out, or the caller has interrupted
 *		   perf while it works on this counter
 */
__flatten int kpmc_read(struct kpmc_set *set, unsigned int index, u64 *value)
{
	const struct kpmc_slot *slot;
	unsigned long flags;

	if (likely(index < set->nr_events)) {
		raw_local_irq_save(flags);
		slot = raw_cpu_ptr(set->slots) + index;
		if (likely(kpmc_read_fast(slot, kpmc_slot_event(slot), value))) {
			raw_local_irq_restore(flags);
			return 0;
		}
		raw_local_irq_restore(flags);
	}
	return read_slow(set, index, value);
}
EXPORT_SYMBOL_GPL(kpmc_read);
NOKPROBE_SYMBOL(kpmc_read);

void kpmc_prove_paths(void *set)
{
	u64 value;

	for (unsigned int i = 0; i < ((struct kpmc_set *)set)->nr_events; i++)
		kpmc_read(set, i, &value);
}

static nokprobe_inline int fill_snapshot(struct kpmc_set *set, struct kpmc_snapshot *snapshot)
{
	struct kpmc_slot *slot = raw_cpu_ptr(set->slots);
	seqcount_t *epoch = raw_cpu_ptr(set->epoch);

	snapshot->epoch = raw_seqcount_begin(epoch);
	snapshot->cpu = set->task ? -1 : slot->cpu;
	snapshot->uncounted_ns = 0;
	for (unsigned int i = 0; i < set->nr_events; i++, slot++) {
		struct perf_event *event = kpmc_slot_event(slot);
		u64 *value = &snapshot->value[i];
		int err = kpmc_read_inline(slot, event, value);

		if (err)
			return err;
		/* This difference moves only while the event is multiplexed out. */
		snapshot->uncounted_ns += READ_ONCE(event->total_time_enabled) -
					  READ_ONCE(event->total_time_running);
	}
	return read_seqcount_retry(epoch, snapshot->epoch) ? -EAGAIN : 0;
}

/**
 * kpmc_snapshot() - read every event of a set on this CPU
 * @set: the set
 * @snapshot: gets the counts. After a failure it holds none, and
 *	kpmc_snapshot_diff() refuses it.
 *
 * The events are read back to back, not at one instant.
 *
 * Context: Any, including kprobe, tracepoint, IRQ and NMI handlers.
 * Return: 0, or the error of the first event that kpmc_read() would refuse.
 */
__flatten int kpmc_snapshot(struct kpmc_set *set, struct kpmc_snapshot *snapshot)
{
	unsigned long flags;
	int err;

	raw_local_irq_save(flags);
	err = fill_snapshot(set, snapshot);
	raw_local_irq_restore(flags);
	snapshot->set_id = set->id;
	snapshot->nr_values = err ? 0 : set->nr_events;
	return err;
}
EXPORT_SYMBOL_GPL(kpmc_snapshot);
NOKPROBE_SYMBOL(kpmc_snapshot);

/**
 * kpmc_snapshot_diff() - what one event counted between two snapshots
 * @before: the earlier snapshot
 * @after: the later one
 * @index: the event's position in the set
 * @value: gets the difference. It is left alone on failure.
 *
 * On a set of CPUs that is everything the CPU did, for any task or interrupt.
 *
 * Context: Any.
 * Return:
 * * 0       - success
 * * -EINVAL - a snapshot failed, they are of different sets, or @index is out
 *	       of range
 * * -EXDEV  - they are from different CPUs
 * * -ESTALE - in between, the CPU went offline, the set was stopped or reset,
 *	       or one of its events was multiplexed out
 * * -ERANGE - the difference is negative
 */
int kpmc_snapshot_diff(const struct kpmc_snapshot *before, const struct kpmc_snapshot *after,
		       unsigned int index, u64 *value)
{
	if (index >= before->nr_values || index >= after->nr_values ||
	    before->set_id != after->set_id)
		return -EINVAL;
	if (before->cpu != after->cpu)
		return -EXDEV;
	if (before->epoch != after->epoch || before->uncounted_ns != after->uncounted_ns)
		return -ESTALE;
	if (after->value[index] < before->value[index])
		return -ERANGE;
	*value = after->value[index] - before->value[index];
	return 0;
}
EXPORT_SYMBOL_GPL(kpmc_snapshot_diff);
NOKPROBE_SYMBOL(kpmc_snapshot_diff);
