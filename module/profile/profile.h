/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A profile measures the calls of some targets, with a hidden set of counters.
 *
 * Locks, outermost first: profile->lock; then the catalogue's lock, or the
 * locks of hooks and of the set. The paths that count take none.
 */
#ifndef KPMC_PROFILE_PROFILE_H
#define KPMC_PROFILE_PROFILE_H

#include <linux/kref.h>
#include <linux/mutex.h>

#include "counter/set.h"
#include "hook.h"
#include "profile/state/filter.h"
#include "profile/state/frame.h"
#include "profile/state/keys.h"
#include "profile/state/sleepers.h"

struct kpmc_hyperv;
struct kpmc_stream;
struct kpmc_trials;

struct kpmc_profile {
	/* Read on every call, and constant but for the phase. */
	enum kpmc_phase phase;
	unsigned int nr_events;
	struct kpmc_cpu __percpu *cpus;
	struct kpmc_parked parked;
	struct kpmc_filter filter;
	struct kpmc_keys keys;
	struct kpmc_pool pool;

	/* Constant once open. */
	struct kpmc_set *set;			/* has the name and the id */
	struct kpmc_site *sites;		/* the targets, then two specimens */
	unsigned int nr_targets;
	unsigned int every;
	unsigned int max_active;
	size_t memory;
	bool persistent;
	unsigned long work_events;		/* those that any code advances, such as cycles */
	struct kpmc_stream *stream;		/* for each call; or NULL */
	bool has_thresholds;
	u64 above[2][KPMC_MAX_EVENTS];		/* the second is for user functions */

	/* Protects changes of phase, what is attached, and these. */
	struct mutex lock;
	struct kpmc_trials *trials;		/* until the start */
	bool listening;
	struct kpmc_hyperv *hyperv;		/* or NULL */
	/* In the lists of hooks that all profiles share, under those lists' locks. */
	struct hlist_node keeper_node;
	struct hlist_node nmi_node;
	u64 started_ns;
	u64 stopped_ns;

	/* Written under the catalogue's lock. */
	struct list_head node;
	const struct file *file;		/* its owner, or NULL; only compared */
	unsigned int notes;			/* KPMC_PROFILE_FILTERED and so on */
	bool has_begun;				/* it runs, is about to, or did */

	struct kref ref;
};

#define KPMC_NR_SPECIMENS 2

static inline struct kpmc_site *kpmc_leaf_specimen(const struct kpmc_profile *profile)
{
	return &profile->sites[profile->nr_targets];
}

static inline struct kpmc_site *kpmc_outer_specimen(const struct kpmc_profile *profile)
{
	return &profile->sites[profile->nr_targets + 1];
}

#define kpmc_for_each_target(profile, site)					\
	for (struct kpmc_site *site = (profile)->sites;				\
	     site < (profile)->sites + (profile)->nr_targets; site++)

/* A caller's terms, with the arrays that they point to copied in. */
struct kpmc_plan {
	struct kpmc_ioc_profile_open *terms;	/* gets the blame and the memory too */
	const struct kpmc_event *events;
	const struct kpmc_event *alternatives;
	const struct kpmc_target *targets;
	const struct kpmc_point *points;
	const struct cpumask *cpus;		/* or NULL */
	const s32 *tasks;			/* the pids, then the tids */
	const u64 *above;			/* or NULL */
	struct kpmc_stream *stream;		/* likewise; outlives the stop */
	const struct kpmc_hooks *hooks;
	const struct file *file;
};

/* Returns a reference for the caller; the catalogue keeps one until the close. */
struct kpmc_profile *kpmc_profile_open(const struct kpmc_plan *plan);
int kpmc_profile_start(struct kpmc_profile *profile);
void kpmc_profile_stop(struct kpmc_profile *profile);
/* Returns -ENOENT if someone else closed it first. */
int kpmc_profile_close(struct kpmc_profile *profile);
void kpmc_profile_put(struct kpmc_profile *profile);

/* With user and kernel functions together an event comes twice, and last for user mode alone. */
bool kpmc_event_serves(const struct kpmc_profile *profile, unsigned int event, bool is_user);

/* Brings the hook's part of @site up to date. Needs profile->lock. */
void kpmc_site_inspect(struct kpmc_site *site);
/* Its KPMC_NOTE_* as of now. Takes that lock. */
unsigned int kpmc_site_notes(struct kpmc_site *site);
u64 kpmc_profile_elapsed_ns(struct kpmc_profile *profile);

#endif
