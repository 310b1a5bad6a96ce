// SPDX-License-Identifier: LGPL-2.1-or-later
/* Handles on the module's samplers. */
#include <stdlib.h>
#include <unistd.h>

#include "common/events.h"
#include "cpus.h"
#include "device.h"
#include "error.h"
#include "events/list.h"
#include "events/pmu.h"
#include "explain.h"
#include "opts.h"
#include "stream.h"

#define MIN_OPTS_SIZE UPMC_END_OF(struct upmc_sampler_opts, frequency)

struct upmc_sampler {
	struct upmc_device *device;
	struct kpmc_event event;
	pid_t opener;
	uint64_t id;
};

static int explain(int err, const struct upmc_sampler *sampler,
		   const struct kpmc_ioc_sampler_open *arg)
{
	const char *name = sampler->event.label;

	if (err == -ERANGE && arg->frequency)
		return upmc_fail(ERANGE, "%llu Hz could lock the machine up: the limit is %d",
				 arg->frequency, KPMC_MAX_FREQUENCY);
	if (err == -ERANGE && arg->min_period == 2 && arg->period == 1)
		return upmc_fail(ERANGE, "this PMU cannot sample every '%s': use at least 2", name);
	if (err == -ERANGE && arg->period < arg->min_period)
		return upmc_fail(ERANGE, "a period of %llu '%s' could lock the machine up: %s %llu",
				 arg->period, name, "use at least", arg->min_period);
	if (err == -ERANGE)
		return upmc_fail(ERANGE, "a period is at most 2^63 - 1");
	if (err == -ESRCH)
		return upmc_fail(ESRCH, "there is no thread %d: it may have exited", arg->tid);
	if (err == -ENOSPC)
		return upmc_explain_registry(err, "");
	/* Some Intel CPUs refuse periods of under 32, or 128, as they do an unknown event. */
	if (err == -EOPNOTSUPP && (upmc_has_core_pmu() || !kpmc_is_cpu_event(&sampler->event)))
		return upmc_fail(EOPNOTSUPP, "'%s' is not supported for sampling here: %s", name,
				 arg->period && arg->period < 128 ?
				 "try a period of 128, or cycles, cpu-clock or a tracepoint" :
				 "try cycles, cpu-clock or a tracepoint");
	if (err == -EOPNOTSUPP || err == -EBUSY)
		return upmc_explain_event(err, sampler->device, &sampler->event, arg->failed_cpu,
					  "sample a clock");
	return upmc_fail_ioctl(err, "sample");
}

static int open_in_kernel(struct upmc_sampler *sampler, const struct upmc_sampler_opts *opts)
{
	uint8_t cpus[UPMC_MAX_CPUS / 8] = {};
	struct kpmc_ioc_sampler_open arg = {
		.size = sizeof(arg),
		.flags = opts->flags,
		.event = (uintptr_t)&sampler->event,
		.event_size = sizeof(sampler->event),
		.tid = (pid_t)opts->tid,
		.cpus = (uintptr_t)cpus,
		.cpus_size = opts->cpus ? upmc_cpus_size(sampler->device) : 0,
		.period = opts->period,
		.frequency = opts->frequency,
	};
	int err = upmc_check_task(opts->tid);

	if (!err && !opts->period == !opts->frequency)
		err = upmc_fail(EINVAL, "a sampler has a period or a frequency: give one");
	if (!err && opts->cpus)
		err = upmc_parse_cpus(opts->cpus, cpus, sampler->device->info.nr_cpus);
	if (err)
		return err;
	err = upmc_ioctl(sampler->device, KPMC_IOC_SAMPLER_OPEN, &arg);
	sampler->id = arg.id;
	return err ? explain(err, sampler, &arg) : 0;
}

struct upmc_sampler *upmc_sampler_open(struct upmc_stream *stream, const struct upmc_event *event,
				       const struct upmc_sampler_opts *opts)
{
	struct upmc_sampler *sampler = calloc(1, sizeof(*sampler));
	struct upmc_sampler_opts ours;

	if (!sampler) {
		upmc_no_memory();
		return NULL;
	}
	*sampler = (struct upmc_sampler){
		.device = stream->device,
		.event = upmc_event_for_module(event),
		.opener = getpid(),
	};
	if (!upmc_copy_opts(&ours, sizeof(ours), MIN_OPTS_SIZE, opts) &&
	    !open_in_kernel(sampler, &ours))
		return sampler;
	free(sampler);
	return NULL;
}

static int control(const struct upmc_sampler *sampler, unsigned long request)
{
	struct kpmc_ioc_control arg = { .size = sizeof(arg), .id = sampler->id };

	return upmc_ioctl(sampler->device, request, &arg);
}

void upmc_sampler_close(struct upmc_sampler *sampler)
{
	int saved_errno = errno;

	/* A forked child shares the file, but the sampler is its parent's. */
	if (sampler && sampler->opener == getpid())
		control(sampler, KPMC_IOC_SAMPLER_CLOSE);
	free(sampler);
	errno = saved_errno;
}

int upmc_sampler_start(struct upmc_sampler *sampler)
{
	int err = control(sampler, KPMC_IOC_SAMPLER_START);

	if (err == -EBUSY)
		return upmc_explain_event(err, sampler->device, &sampler->event, -1,
					  "sample a clock");
	return err ? upmc_fail_ioctl(err, "start sampling") : 0;
}

int upmc_sampler_stop(struct upmc_sampler *sampler)
{
	int err = control(sampler, KPMC_IOC_SAMPLER_STOP);

	return err ? upmc_fail_ioctl(err, "stop sampling") : 0;
}

int upmc_sampler_status(struct upmc_sampler *sampler, struct kpmc_ioc_sampler_status *arg)
{
	int err;

	arg->id = sampler->id;
	err = upmc_ioctl(sampler->device, KPMC_IOC_SAMPLER_STATUS, arg);
	return err ? upmc_fail_ioctl(err, "look at the sampler") : 0;
}
