// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

#include "error.h"
#include "options.h"
#include "opts.h"
#include "perf.h"
#include "system.h"

#define TASK_FLAGS	(UPMC_RING_INHERIT | UPMC_RING_ON_EXEC)
#define KNOWN_FLAGS	(UPMC_RING_STOPPED | TASK_FLAGS | UPMC_RING_ALL_CPUS | UPMC_RING_CALLCHAIN)
#define MIN_OPTS_SIZE	UPMC_END_OF(struct upmc_ring_opts, wakeup_bytes)

/* The kernel lengthens a clock's shorter period, and does not say so. */
#define MIN_CLOCK_PERIOD_NS 10000

static int check_scope(const struct upmc_ring_opts *opts)
{
	bool on_cpus = opts->cpus || (opts->flags & UPMC_RING_ALL_CPUS);

	if (on_cpus + !!opts->pid + !!opts->tid > 1)
		return upmc_fail(EINVAL, "a ring samples CPUs, a process or a thread: choose one");
	if (on_cpus && (opts->flags & TASK_FLAGS))
		return upmc_fail(EINVAL, "inheriting and starting at exec need a process");
	return upmc_check_task(opts->pid) ?: upmc_check_task(opts->tid);
}

static int choose_rate(struct upmc_ring_opts *opts, const struct upmc_event *event)
{
	uint64_t limit = UINT64_MAX;

	if (opts->period && opts->frequency)
		return upmc_fail(EINVAL, "a ring has a period or a frequency, and not both");
	if (event->period || event->frequency) {
		opts->period = event->period;
		opts->frequency = event->frequency;
	}
	if (opts->period && opts->period < MIN_CLOCK_PERIOD_NS && (event->flags & UPMC_EVENT_CLOCK))
		return upmc_fail(EINVAL, "a clock's period is at least %d ns", MIN_CLOCK_PERIOD_NS);
#ifdef __x86_64__
	/* The driver makes 2 of 1, and does not say so. */
	if (opts->period == 1 && (event->flags & UPMC_EVENT_CORE))
		return upmc_fail(EINVAL, "a hardware event's period is at least 2 on x86");
#endif
	if (opts->period)
		return upmc_check_period(opts->period);

	/* The kernel lowers this by itself when its interrupts take long. */
	upmc_read_number(&limit, "/proc/sys/kernel/perf_event_max_sample_rate");
	if (!opts->frequency)
		opts->frequency = MIN(UPMC_RING_FREQUENCY, limit);
	if (opts->frequency > limit)
		return upmc_fail(EINVAL, "%" PRIu64 " Hz is too fast: %s is %" PRIu64,
				 opts->frequency, "kernel.perf_event_max_sample_rate", limit);
	return 0;
}

/* The kernel takes only a power of two of pages. */
static int choose_size(struct upmc_ring_opts *opts)
{
	uint64_t wanted = opts->bytes ? opts->bytes : UPMC_RING_BYTES;

	if (wanted > UPMC_RING_MAX_BYTES)
		return upmc_fail(E2BIG, "a ring's buffer holds at most %d bytes",
				 UPMC_RING_MAX_BYTES);
	for (opts->bytes = (uint64_t)getpagesize(); opts->bytes < wanted;)
		opts->bytes *= 2;
	if (opts->wakeup_bytes > opts->bytes / 2)
		return upmc_fail(EINVAL, "wakeup_bytes is at most half the buffer: %" PRIu64,
				 opts->bytes / 2);
	return 0;
}

int upmc_ring_take_opts(struct upmc_ring_opts *ours, const struct upmc_ring_opts *theirs,
			const struct upmc_events *events)
{
	const struct upmc_event *last = upmc_events_get(events, upmc_events_count(events) - 1);

	if (last->item)
		return upmc_fail(EINVAL, "a ring samples one event: open another for '%s'",
				 last->item_name);
	if (last->flags & UPMC_EVENT_UNCORE)
		return upmc_fail(EOPNOTSUPP, "'%s' belongs to no thread, and cannot be sampled",
				 last->item_name);
	return upmc_copy_opts(ours, sizeof(*ours), MIN_OPTS_SIZE, theirs) ?:
	       upmc_check_flags(ours->flags, KNOWN_FLAGS) ?: check_scope(ours) ?:
	       choose_rate(ours, last) ?: choose_size(ours);
}
