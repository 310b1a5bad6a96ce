/* SPDX-License-Identifier: GPL-2.0-only */
/* A sampler is a hidden set of one event, whose counters overflow. */
#ifndef KPMC_COUNTER_SAMPLER_H
#define KPMC_COUNTER_SAMPLER_H

#include "set.h"

struct kpmc_sampler_tally {
	unsigned long samples;
	unsigned long throttles;
};

struct kpmc_sampler {
	struct kpmc_set *set;
	struct kpmc_sampling sampling;
	kpmc_sample_fn handler;
	void *data;
	struct kpmc_sampler_tally __percpu *tally;
	bool is_clock;
	bool running;		/* perf cannot stop what children have inherited */
};

/* The shortest period that leaves the machine time for anything else. */
u64 kpmc_min_period(const struct kpmc_event *event);

struct kpmc_sampler *kpmc_sampler_create(const char *name, const struct kpmc_event *event,
					 const struct kpmc_sampler_opts *opts,
					 struct kpmc_set *displaces, struct kpmc_culprit *culprit);

/* The events so far, sampled or not; 0 if that is not known. It may sleep. */
u64 kpmc_sampler_count(struct kpmc_sampler *sampler);

/* The halves of kpmc_sampler_close(), so that many can share the wait between them. */
void kpmc_sampler_detach(struct kpmc_sampler *sampler);
void kpmc_sampler_free(struct kpmc_sampler *sampler);

#endif
