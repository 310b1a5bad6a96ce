/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's samplers for one event: one for each thread and core type. */
#ifndef PMCCTL_SAMPLE_SAMPLERS_H
#define PMCCTL_SAMPLE_SAMPLERS_H

#include <upmc_stream.h>

#include "run/scope.h"

/* What -c, -F and -g say. Where they are zero, the event's own terms or the default apply. */
struct sampling {
	uint64_t period;
	unsigned int frequency;
	bool stacks;
};

struct samplers {
	struct upmc_stream *stream;
	const struct scope *scope;
	const struct sampling *sampling;
	const struct upmc_events *events;
	struct thread_sampler {
		struct upmc_sampler *sampler;
		pid_t tid;
	} *all;
	size_t nr;
};

/* These print any error, and return an exit status. @command has yet to exec, or is 0. */
int samplers_open(struct samplers *samplers, pid_t command);
int samplers_start(struct samplers *samplers);
int samplers_stop(struct samplers *samplers);
/*
 * Warns if they were throttled, went without a hardware counter, or took too few samples for
 * their count. @nr_samples have arrived, and those stand for @nr_events.
 */
void samplers_warn(struct samplers *samplers, uint64_t nr_samples, uint64_t nr_events);
void samplers_close(struct samplers *samplers);

/* Exactly one of these two is not zero. */
uint64_t sampling_frequency(const struct sampling *sampling, const struct upmc_event *event);
uint64_t sampling_period(const struct sampling *sampling, const struct upmc_event *event);

#endif
