// SPDX-License-Identifier: GPL-2.0-only
/* A callback every so many events. */
#include <linux/export.h>
#include <linux/kprobes.h>
#include <linux/percpu.h>
#include <linux/slab.h>

#include "common/events.h"
#include "control.h"
#include "open.h"
#include "read_atomic.h"
#include "read_sleeping.h"
#include "registry.h"
#include "sampler.h"

#define SAMPLER_FLAGS \
	(KPMC_SET_STOPPED | KPMC_SET_MULTIPLEX | KPMC_SET_INHERIT | KPMC_SET_ON_EXEC)
/* perf's MAX_INTERRUPTS, which it has set by the time that it calls us. */
#define THROTTLED	U64_MAX
/* Several times what an overflow's own interrupt takes. */
#define MIN_CYCLES	10000

/* libupmc marks the events of a core PMU's own type as the host's. */
static bool is_raw(const struct kpmc_event *event)
{
	return event->type == PERF_TYPE_RAW ||
	       (event->type >= PERF_TYPE_MAX && (event->flags & KPMC_EVENT_HOST));
}

/*
 * perf throttles a PMU that interrupts too often, but only once a tick's allowance is
 * spent. These events advance during the interrupt itself, and would spend it all.
 */
static bool ticks_all_the_time(const struct kpmc_event *event)
{
	u32 generic = event->config & PERF_HW_EVENT_MASK;

	if (event->type == PERF_TYPE_HARDWARE)
		return generic != PERF_COUNT_HW_CACHE_REFERENCES &&
		       generic != PERF_COUNT_HW_CACHE_MISSES &&
		       generic != PERF_COUNT_HW_BRANCH_MISSES;
	return is_raw(event) && kpmc_arch_is_cycles_or_instructions(event->config);
}

u64 kpmc_min_period(const struct kpmc_event *event)
{
	if (kpmc_is_clock(event))
		return NSEC_PER_SEC / KPMC_MAX_FREQUENCY;
	if (ticks_all_the_time(event))
		return MIN_CYCLES;
	/* x86_perf_event_set_period() makes 2 of 1, and each sample would still say 1. */
	return IS_ENABLED(CONFIG_X86) && (kpmc_is_cpu_event(event) || is_raw(event)) ? 2 : 1;
}

/* perf_event_create_kernel_counter() checks none of this. */
static int check_rate(const struct kpmc_event *event, u64 rate, bool is_frequency)
{
	if (is_frequency)
		return rate && rate <= KPMC_MAX_FREQUENCY ? 0 : -ERANGE;
	return rate >= kpmc_min_period(event) && rate <= S64_MAX ? 0 : -ERANGE;
}

static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct kpmc_sampler *sampler = container_of(event->overflow_handler_context,
						    struct kpmc_sampler, sampling);
	const struct kpmc_sample sample = {
		.regs = regs,
		/* For a clock, data->period stays as it was at first, even after a new rate. */
		.period = sampler->is_clock ? event->hw.sample_period : data->period,
		.throttled = event->hw.interrupts == THROTTLED,
	};
	bool in_driver = kpmc_arch_is_core(event);

	if (!READ_ONCE(sampler->running))
		return;
	this_cpu_inc(sampler->tally->samples);
	if (sample.throttled)
		this_cpu_inc(sampler->tally->throttles);
	if (in_driver)
		raw_cpu_write(kpmc_driver_at_rest, true);
	sampler->handler(&sample, sampler->data);
	if (in_driver)
		raw_cpu_write(kpmc_driver_at_rest, false);
}

NOKPROBE_SYMBOL(on_overflow);

static int check_opts(const struct kpmc_event *event, const struct kpmc_sampler_opts *opts)
{
	if (!opts || !opts->handler || (opts->flags & ~SAMPLER_FLAGS) ||
	    !opts->period == !opts->frequency)
		return -EINVAL;
	return check_rate(event, opts->period ?: opts->frequency, !opts->period);
}

void kpmc_sampler_free(struct kpmc_sampler *sampler)
{
	if (!IS_ERR_OR_NULL(sampler->set))
		kpmc_set_put(sampler->set);
	free_percpu(sampler->tally);
	kfree(sampler);
}

struct kpmc_sampler *kpmc_sampler_create(const char *name, const struct kpmc_event *event,
					 const struct kpmc_sampler_opts *opts,
					 struct kpmc_set *displaces, struct kpmc_culprit *culprit)
{
	struct kpmc_request request = { .name = name, .events = event, .nr_events = 1 };
	struct kpmc_sampler *sampler;
	int err = check_opts(event, opts);

	if (err)
		return ERR_PTR(err);
	sampler = kzalloc(sizeof(*sampler), GFP_KERNEL_ACCOUNT);
	if (!sampler)
		return ERR_PTR(-ENOMEM);
	*sampler = (struct kpmc_sampler){
		.sampling = { on_overflow, opts->period ?: opts->frequency, !opts->period },
		.handler = opts->handler,
		.data = opts->data,
		.tally = alloc_percpu_gfp(struct kpmc_sampler_tally, GFP_KERNEL_ACCOUNT),
		.is_clock = kpmc_is_clock(event),
		.running = !(opts->flags & KPMC_SET_STOPPED),
	};
	request.opts = (struct kpmc_opts){ opts->flags, opts->cpus, opts->task };
	request.displaces = displaces;
	request.sampling = &sampler->sampling;
	/* It is hidden from debugfs and the ioctls, since throttling makes its count too low. */
	request.hidden = true;
	sampler->set = sampler->tally ? kpmc_set_open(&request, culprit) : ERR_PTR(-ENOMEM);
	if (!IS_ERR(sampler->set))
		return sampler;

	err = PTR_ERR(sampler->set);
	/* Some of its events may have overflowed before one failed. */
	synchronize_rcu();
	kpmc_sampler_free(sampler);
	return ERR_PTR(err);
}

u64 kpmc_sampler_count(struct kpmc_sampler *sampler)
{
	struct kpmc_reading reading = {};

	kpmc_set_read(sampler->set, 0, KPMC_CPU_TOTAL, &reading);
	return reading.count;
}

void kpmc_sampler_detach(struct kpmc_sampler *sampler)
{
	WRITE_ONCE(sampler->running, false);
	kpmc_set_close(sampler->set, KPMC_AT_ONCE);
}

/**
 * kpmc_sampler_close() - release a sampler
 * @sampler: the sampler; NULL and error pointers are ignored
 *
 * When it returns, the handler is running nowhere.
 *
 * Context: As for kpmc_open().
 */
void kpmc_sampler_close(struct kpmc_sampler *sampler)
{
	if (IS_ERR_OR_NULL(sampler))
		return;
	kpmc_sampler_detach(sampler);
	/* Releasing an event does not wait for a software event's handler. */
	synchronize_rcu();
	kpmc_sampler_free(sampler);
}
EXPORT_SYMBOL_GPL(kpmc_sampler_close);

/**
 * kpmc_sampler_start() - go on sampling
 * @sampler: the sampler; nothing happens if it is running
 *
 * Context: As for kpmc_open().
 * Return: as for kpmc_start().
 */
int kpmc_sampler_start(struct kpmc_sampler *sampler)
{
	int err;

	WRITE_ONCE(sampler->running, true);
	err = kpmc_set_start(sampler->set, &KPMC_NO_CULPRIT);
	if (err)
		WRITE_ONCE(sampler->running, false);
	return err;
}
EXPORT_SYMBOL_GPL(kpmc_sampler_start);

/**
 * kpmc_sampler_stop() - stop sampling
 * @sampler: the sampler
 *
 * A handler that has begun may still be running on another CPU.
 *
 * Context: As for kpmc_open().
 */
void kpmc_sampler_stop(struct kpmc_sampler *sampler)
{
	kpmc_set_stop(sampler->set);
	WRITE_ONCE(sampler->running, false);
}
EXPORT_SYMBOL_GPL(kpmc_sampler_stop);

/**
 * kpmc_sampler_set_rate() - change the period, or the frequency
 * @sampler: the sampler, running or not
 * @rate: the new value of whichever it was opened with. A period begins afresh.
 *
 * Context: As for kpmc_open().
 * Return: 0; -ERANGE as for kpmc_sampler_open(); -EINVAL if the PMU refuses it; or
 * -EOPNOTSUPP with KPMC_SET_INHERIT or KPMC_SET_ON_EXEC.
 */
int kpmc_sampler_set_rate(struct kpmc_sampler *sampler, u64 rate)
{
	if (kpmc_is_always_enabled(sampler->set))
		return -EOPNOTSUPP;
	return check_rate(sampler->set->events, rate, sampler->sampling.is_frequency) ?:
	       kpmc_set_change_rate(sampler->set, rate);
}
EXPORT_SYMBOL_GPL(kpmc_sampler_set_rate);

/**
 * kpmc_sampler_status() - see whether a sampler has missed anything
 * @sampler: the sampler
 * @status: gets its figures, over all CPUs
 *
 * Context: Process context; may sleep.
 */
void kpmc_sampler_status(struct kpmc_sampler *sampler, struct kpmc_sampler_status *status)
{
	struct kpmc_reading reading = { .state = KPMC_STATE_STOPPED };
	int cpu;

	kpmc_set_read(sampler->set, 0, KPMC_CPU_TOTAL, &reading);
	*status = (struct kpmc_sampler_status){ .state = reading.state };
	/* Once stopped, the state no longer says so. */
	if (reading.state != KPMC_STATE_EVICTED && reading.running_ns < reading.enabled_ns)
		status->state = KPMC_STATE_MULTIPLEXED;
	for_each_possible_cpu(cpu) {
		status->samples += READ_ONCE(per_cpu_ptr(sampler->tally, cpu)->samples);
		status->throttles += READ_ONCE(per_cpu_ptr(sampler->tally, cpu)->throttles);
	}
}
EXPORT_SYMBOL_GPL(kpmc_sampler_status);
