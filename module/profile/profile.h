/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A profile measures the calls of some targets, with a hidden set of counters.
 *
 * It goes through three phases, and never back:
 *
 *	OPEN	 The hooks are attached, but only calls of the stubs are measured.
 *	RUNNING	 Only calls of the targets are measured.
 *	STOPPED	 The hooks are gone, and the results can still be read.
 *
 * control.c changes the phase, under profile->lock. Handlers read it with no lock.
 * That lock comes before profiles_lock, and before the locks of the hooks and of the set.
 */
#ifndef KPMC_PROFILE_PROFILE_H
#define KPMC_PROFILE_PROFILE_H

#include <linux/kref.h>
#include <linux/mutex.h>

#include "counter/set.h"
#include "hook.h"
#include "profile/state/filter.h"
#include "profile/state/frame.h"
#include "profile/state/histogram.h"
#include "profile/state/keys.h"
#include "profile/state/sleepers.h"

struct kpmc_hyperv;
struct kpmc_stream;
struct kpmc_trials;

struct kpmc_profile {
	/* Handlers read these on every call. Only the phase changes. */
	enum kpmc_phase phase;
	unsigned int nr_events;
	struct kpmc_cpu __percpu *cpus;
	struct kpmc_sleepers sleepers;
	struct kpmc_filter filter;
	struct kpmc_keys keys;
	struct kpmc_pool pool;
	atomic_long_t (*shared_buckets)[KPMC_NR_BUCKETS];	/* by row, then by event */

	/* These are constant once it is open. */
	struct kpmc_set *set;			/* has the name and the id */
	struct kpmc_site *sites;		/* the targets, then two stubs */
	unsigned int nr_targets;
	unsigned int every;
	unsigned int max_active;
	size_t memory;
	bool persistent;
	unsigned long work_events;		/* a bit for each hardware event and clock */
	struct kpmc_stream *stream;		/* gets a record for each call; or NULL */
	bool has_thresholds;
	u64 above[2][KPMC_MAX_EVENTS];		/* the second is for user functions */

	/* The lock protects changes of phase, what is attached, and these fields. */
	struct mutex lock;
	struct kpmc_trials *trials;		/* until the start */
	bool has_probes;
	struct kpmc_hyperv *hyperv;		/* or NULL */
	/* All profiles share these two hooks. Each has a list of them, with its own lock. */
	struct hlist_node sched_node;
	struct hlist_node nmi_node;
	u64 started_ns;
	u64 stopped_ns;

	/* These are written under profiles_lock. */
	struct list_head node;
	const struct file *file;		/* its owner, or NULL; never dereferenced */
	unsigned int notes;			/* KPMC_PROFILE_FILTERED and so on */
	bool has_begun;				/* it runs, is about to, or did */

	struct kref ref;
};

static __always_inline atomic_long_t *kpmc_shared_buckets(const struct kpmc_profile *profile,
							  u32 row, size_t event)
{
	return profile->shared_buckets[row * profile->nr_events + event];
}

#define KPMC_NR_STUBS 2

static inline struct kpmc_site *kpmc_leaf_stub(const struct kpmc_profile *profile)
{
	return &profile->sites[profile->nr_targets];
}

static inline struct kpmc_site *kpmc_outer_stub(const struct kpmc_profile *profile)
{
	return &profile->sites[profile->nr_targets + 1];
}

#define kpmc_for_each_target(profile, site)					\
	for (struct kpmc_site *site = (profile)->sites;				\
	     site < (profile)->sites + (profile)->nr_targets; site++)

/* What a caller has asked for, with the arrays that its arguments point to copied in. */
struct kpmc_plan {
	struct kpmc_ioc_profile_open *args;	/* its output fields are written too */
	const struct kpmc_event *events;
	const struct kpmc_event *alternatives;
	const struct kpmc_target *targets;
	const struct kpmc_point *points;
	const struct cpumask *cpus;		/* or NULL */
	const s32 *tasks;			/* the pids, then the tids */
	const u64 *above;			/* or NULL */
	struct kpmc_stream *stream;		/* or NULL; it must outlive the stop */
	const struct kpmc_hooks *hooks;
	const struct file *file;
};

/* The sizes that a plan comes to, with the defaults filled in. */
struct kpmc_sizes {
	unsigned int max_keys;
	unsigned int max_active;
	bool scaled;		/* max_active is below its usual default */
	unsigned int nr_rows;
	unsigned int nr_histograms;	/* rows that each CPU has histograms for */
	size_t cpu_bytes;		/* of those and of its rows */
	unsigned int nr_frames;
	size_t memory;		/* without the hooks' pools */
};

/* Allocates a profile and opens its set, but attaches nothing. It has one reference. */
struct kpmc_profile *kpmc_profile_alloc(const struct kpmc_plan *plan,
					const struct kpmc_sizes *sizes);
/* Undoes that, for a profile that nobody else has seen. */
void kpmc_profile_abort(struct kpmc_profile *profile);
void kpmc_profile_put(struct kpmc_profile *profile);

/*
 * Whether @event is the one to report for a user function, or for any other target. A
 * profile that has both kinds counts an event twice under one label, the second time in
 * user mode alone.
 */
bool kpmc_event_serves(const struct kpmc_profile *profile, unsigned int event, bool is_user);

#endif
