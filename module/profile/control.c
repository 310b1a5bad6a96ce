// SPDX-License-Identifier: GPL-2.0-only
/* The life of a profile. */
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "attach.h"
#include "calibrate.h"
#include "common/events.h"
#include "counter/control.h"
#include "lib/tracepoints.h"
#include "plan.h"
#include "profile/call/context.h"
#include "profile/state/row.h"
#include "registry.h"

unsigned int kpmc_site_max_active(const struct kpmc_site *site)
{
	return site->specimen ? 1 : site->profile->max_active;
}

const struct kpmc_filter *kpmc_site_filter(const struct kpmc_site *site)
{
	return &site->profile->filter;
}

void kpmc_site_inspect(struct kpmc_site *site)
{
	lockdep_assert_held(&site->profile->lock);
	if (site->probe && site->hook->inspect)
		site->hook->inspect(site);
	if (READ_ONCE(site->shared))
		site->notes |= KPMC_NOTE_SHARED;
}

unsigned int kpmc_site_notes(struct kpmc_site *site)
{
	unsigned int notes;

	mutex_lock(&site->profile->lock);
	kpmc_site_inspect(site);
	notes = site->notes;
	mutex_unlock(&site->profile->lock);
	return notes;
}

static void free_profile(struct kref *ref)
{
	struct kpmc_profile *profile = container_of(ref, struct kpmc_profile, ref);

	kpmc_for_each_target(profile, site) {
		kfree(site->name);
		kfree(site->place);
	}
	kvfree(profile->sites);
	kpmc_cpus_destroy(profile);
	kpmc_pool_destroy(&profile->pool);
	kpmc_parked_destroy(&profile->parked);
	kpmc_keys_destroy(&profile->keys);
	kpmc_filter_destroy(&profile->filter);
	if (profile->set)
		kpmc_set_put(profile->set);
	mutex_destroy(&profile->lock);
	kfree(profile);
}

void kpmc_profile_put(struct kpmc_profile *profile)
{
	kref_put(&profile->ref, free_profile);
}

bool kpmc_event_serves(const struct kpmc_profile *profile, unsigned int event, bool is_user)
{
	const struct kpmc_event *events = profile->set->events;
	unsigned int end = is_user ? profile->nr_events : event;

	for (unsigned int i = is_user ? event + 1 : 0; i < end; i++)
		if (!strcmp(events[i].label, events[event].label))
			return false;
	return true;
}

static void set_thresholds(struct kpmc_profile *profile, const u64 *above)
{
	profile->has_thresholds = true;
	for (unsigned int user = 0; user < ARRAY_SIZE(profile->above); user++)
		for (unsigned int i = 0; i < profile->nr_events; i++)
			profile->above[user][i] = kpmc_event_serves(profile, i, user) ? above[i] :
											U64_MAX;
}

/* On every CPU whatever the filter says, because a call may end on any. */
static int open_set(struct kpmc_profile *profile, const struct kpmc_plan *plan)
{
	struct kpmc_ioc_profile_open *terms = plan->terms;
	const struct kpmc_request request = {
		.name = terms->name[0] ? terms->name : NULL,
		.events = plan->events,
		.nr_events = terms->nr_events,
		.alternatives = plan->alternatives,
		.nr_alternatives = terms->nr_alternatives,
		.hidden = true,
	};
	struct kpmc_blame blame = KPMC_NO_BLAME;
	struct kpmc_set *set = kpmc_set_open(&request, &blame);

	terms->failed_event = blame.event;
	terms->failed_cpu = blame.cpu;
	if (IS_ERR(set))
		return PTR_ERR(set);
	profile->set = set;
	for (unsigned int i = 0; i < set->nr_events; i++)
		if (kpmc_is_hardware(&set->events[i]) || kpmc_is_clock(&set->events[i]))
			profile->work_events |= BIT(i);
	if (plan->above)
		set_thresholds(profile, plan->above);
	return 0;
}

static int alloc_sites(struct kpmc_profile *profile, unsigned int nr_targets, u32 specimen_row)
{
	unsigned int nr = nr_targets + KPMC_NR_SPECIMENS;

	profile->sites = kvcalloc(nr, sizeof(*profile->sites), GFP_KERNEL_ACCOUNT);
	if (!profile->sites)
		return -ENOMEM;
	profile->nr_targets = nr_targets;
	for (unsigned int i = 0; i < nr; i++) {
		bool specimen = i >= nr_targets;

		profile->sites[i] = (struct kpmc_site){
			.profile = profile,
			.cpus = profile->cpus,
			.bit = BIT_ULL(i % 64),
			.phase = specimen ? KPMC_PHASE_OPEN : KPMC_PHASE_RUNNING,
			.row = specimen ? specimen_row : i,
			.every = profile->every,
			.selective = specimen || profile->every > 1 || profile->keys.max ||
				     profile->stream,
			.specimen = specimen,
			.wants_caller = profile->keys.by == KPMC_BY_CALLER,
		};
		profile->sites[i].row_offset =
			profile->sites[i].row * kpmc_row_size(profile->nr_events);
	}
	return 0;
}

static int alloc_parts(struct kpmc_profile *profile, const struct kpmc_plan *plan,
		       const struct kpmc_sizes *sizes)
{
	return kpmc_filter_init(&profile->filter, plan) ?:
	       open_set(profile, plan) ?:
	       kpmc_keys_init(&profile->keys, plan->terms->by, sizes->max_keys) ?:
	       kpmc_pool_init(&profile->pool, sizes->nr_frames, profile->nr_events) ?:
	       kpmc_parked_init(&profile->parked, sizes->nr_frames) ?:
	       kpmc_cpus_init(profile, sizes->nr_rows) ?:
	       alloc_sites(profile, plan->terms->nr_targets, sizes->nr_rows - 1);
}

/* Each hook waits once for all of its sites. */
static void detach_all(struct kpmc_profile *profile)
{
	kpmc_for_each_target(profile, site)
		if (site->probe)
			kpmc_detach(site->hook, profile->sites, profile->nr_targets);
	if (profile->sites)
		kpmc_calibration_end(profile);
	if (!profile->listening && !profile->filter.listening)
		return;
	if (profile->listening)
		kpmc_contexts_unlisten(profile);
	profile->listening = false;
	kpmc_filter_unlisten(&profile->filter);
	kpmc_listeners_wait();
}

static int set_up(struct kpmc_profile *profile, const struct kpmc_plan *plan,
		  const struct kpmc_sizes *sizes)
{
	int err = alloc_parts(profile, plan, sizes) ?: kpmc_contexts_listen(profile);

	if (err)
		return err;
	profile->listening = true;
	/* Only now: a hit tells a CPU its task, and the next switch must not go unheard. */
	err = kpmc_calibration_begin(profile) ?: kpmc_attach(profile, plan);
	if (err)
		return err;
	if (kpmc_filter_is_set(&profile->filter))
		profile->notes |= KPMC_PROFILE_FILTERED;
	/* Last, so that the specimens meet what the targets will. */
	return kpmc_calibrate_hooks(profile, plan);
}

static struct kpmc_profile *new_profile(const struct kpmc_plan *plan,
					const struct kpmc_sizes *sizes)
{
	struct kpmc_profile *profile = kzalloc(sizeof(*profile), GFP_KERNEL_ACCOUNT);

	if (!profile)
		return NULL;
	kref_init(&profile->ref);
	mutex_init(&profile->lock);
	profile->nr_events = plan->terms->nr_events;
	profile->every = plan->terms->every ?: 1;
	profile->max_active = sizes->max_active;
	profile->memory = sizes->memory;
	profile->persistent = plan->terms->flags & KPMC_PROFILE_PERSIST;
	profile->file = plan->file;
	profile->stream = plan->stream;
	profile->notes = (sizes->scaled ? KPMC_PROFILE_SCALED : 0) |
			 (IS_ENABLED(CONFIG_LOCKDEP) ? KPMC_PROFILE_LOCKDEP : 0) |
			 (plan->terms->flags & KPMC_PROFILE_SAW_TRACER ? KPMC_PROFILE_TRACED : 0);
	return profile;
}

/* Nobody else can reach the profile until the end, so this takes no lock. */
struct kpmc_profile *kpmc_profile_open(const struct kpmc_plan *plan)
{
	struct kpmc_profile *profile;
	struct kpmc_sizes sizes;
	int err = kpmc_size_up(plan, &sizes) ?: kpmc_catalogue_reserve();

	if (err)
		return ERR_PTR(err);
	profile = new_profile(plan, &sizes);
	err = profile ? set_up(profile, plan, &sizes) : -ENOMEM;
	if (!err) {
		kpmc_catalogue_add(profile);
		return profile;
	}

	if (profile) {
		detach_all(profile);
		if (profile->set)
			kpmc_set_close(profile->set, KPMC_AT_ONCE);
		kpmc_profile_put(profile);
	}
	kpmc_catalogue_unreserve();
	return ERR_PTR(err);
}

int kpmc_profile_start(struct kpmc_profile *profile)
{
	int err;

	mutex_lock(&profile->lock);
	err = profile->phase == KPMC_PHASE_OPEN ? kpmc_calibration_conclude(profile) : -EALREADY;
	if (!err) {
		kpmc_calibration_end(profile);
		kpmc_catalogue_started(profile);
		kpmc_for_each_target(profile, site) {
			kpmc_site_inspect(site);
			site->missed_before = site->missed;
		}
		profile->started_ns = ktime_get_ns();
		/* Pairs with kpmc_is_live(). One store starts every target at once. */
		smp_store_release(&profile->phase, KPMC_PHASE_RUNNING);
	}
	mutex_unlock(&profile->lock);
	return err;
}

void kpmc_profile_stop(struct kpmc_profile *profile)
{
	enum kpmc_phase phase;

	mutex_lock(&profile->lock);
	phase = profile->phase;
	WRITE_ONCE(profile->phase, KPMC_PHASE_STOPPED);
	kpmc_cpus_stop(profile);
	if (phase == KPMC_PHASE_RUNNING) {
		profile->stopped_ns = ktime_get_ns();
		kpmc_for_each_target(profile, site)
			kpmc_site_inspect(site);
	}
	detach_all(profile);
	kpmc_set_stop(profile->set);
	mutex_unlock(&profile->lock);
}

int kpmc_profile_close(struct kpmc_profile *profile)
{
	if (!kpmc_catalogue_remove(profile))
		return -ENOENT;
	kpmc_profile_stop(profile);
	kpmc_set_close(profile->set, KPMC_AT_ONCE);
	kpmc_profile_put(profile);
	return 0;
}

u64 kpmc_profile_elapsed_ns(struct kpmc_profile *profile)
{
	u64 elapsed;

	mutex_lock(&profile->lock);
	elapsed = (profile->phase == KPMC_PHASE_RUNNING ? ktime_get_ns() : profile->stopped_ns) -
		  profile->started_ns;
	mutex_unlock(&profile->lock);
	return elapsed;
}
