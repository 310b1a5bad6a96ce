// SPDX-License-Identifier: GPL-2.0-only
/*
 * Instructions from a read's entry to its return, logged at load. For
 * --icount, where the cycle counter counts exactly those.
 */
#define pr_fmt(fmt) "bench: " fmt

#include <linux/kpmc.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/ring_buffer.h>
#include <linux/sizes.h>
#include <uapi/linux/kpmc_stream.h>

#include "just_return.h"
#include "ruler.h"

#define RUNS 1000

/* The measured functions all take at most three registers. */
typedef long (*callee_t)(void *first, unsigned long second, void *third);

static noinline u64 least_cost(callee_t callee, void *first, unsigned long second, void *third)
{
	u64 least = U64_MAX;

	for (int run = 0; run < RUNS; run++) {
		u32 start = read_ruler();

		callee(first, second, third);
		least = min_t(u64, least, read_ruler() - start);
	}
	return least;
}

static void report(const char *what, void *callee, void *first, unsigned long second, void *third)
{
	u64 overhead = least_cost((void *)just_return, NULL, 0, NULL) - JUST_RETURN_LENGTH;

	pr_info("%5llu %s\n", least_cost(callee, first, second, third) - overhead, what);
}

static noinline void driver_read(struct perf_event *event, unsigned long unused, u64 *value)
{
	unsigned long flags;

	local_irq_save(flags);
	event->pmu->read(event);
	*value = local64_read(&event->count);
	local_irq_restore(flags);
}

static int bench_perf(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.pinned = 1,
	};
	struct perf_event *event = perf_event_create_kernel_counter(&attr, 0, NULL, NULL, NULL);
	u64 enabled, running;

	if (IS_ERR(event))
		return PTR_ERR(event);
	report("perf_event_read_value", perf_event_read_value, event, (unsigned long)&enabled,
	       &running);
	report("pmu->read, with interrupts off", driver_read, event, 0, &running);
	perf_event_release_kernel(event);
	return 0;
}

static int bench_kpmc(const char *events, const char *read_label, const char *snapshot_label)
{
	struct kpmc_set *set = kpmc_open(NULL, events, NULL);
	struct kpmc_snapshot snapshot;
	u64 value;
	int err;

	if (IS_ERR(set))
		return PTR_ERR(set);
	/* A refusal would be cheap. */
	err = kpmc_read(set, 0, &value) ?: kpmc_snapshot(set, &snapshot);
	if (!err && read_label)
		report(read_label, kpmc_read, set, 0, &value);
	if (!err && snapshot_label)
		report(snapshot_label, kpmc_snapshot, set, (unsigned long)&snapshot, NULL);
	kpmc_close(set);
	return err;
}

/* What kpmc's streams do without. */
static int bench_ring_buffer(void)
{
	struct trace_buffer *buffer = ring_buffer_alloc(SZ_1M, 0);
	u8 record[sizeof(struct kpmc_record) + sizeof(u64)] = {};

	if (!buffer)
		return -ENOMEM;
	report("ring_buffer_write, of a call's record", ring_buffer_write, buffer, sizeof(record),
	       record);
	ring_buffer_free(buffer);
	return 0;
}

static int __init bench_init(void)
{
	/* Keeps the cycle counter running. */
	struct kpmc_set *ruler = kpmc_open(NULL, "cycles", NULL);
	int err;

	if (IS_ERR(ruler))
		return PTR_ERR(ruler);
	err = bench_perf() ?: bench_ring_buffer() ?:
	      bench_kpmc("instructions", "kpmc_read, hardware",
			 "kpmc_snapshot, 1 hardware event") ?:
	      bench_kpmc("instructions,r0,r0,r0", NULL, "kpmc_snapshot, 4 hardware events") ?:
	      bench_kpmc("context-switches", "kpmc_read, software", NULL) ?:
	      bench_kpmc("cpu-clock", "kpmc_read, cpu-clock", NULL);
	kpmc_close(ruler);
	return err;
}

static void __exit bench_exit(void)
{
}

module_init(bench_init);
module_exit(bench_exit);
MODULE_DESCRIPTION("What one read of a counter costs");
MODULE_LICENSE("GPL");
