// SPDX-License-Identifier: GPL-2.0-only
/* Every open profile. The registry of sets keeps their names and ids unique. */
#include <linux/string.h>

#include "registry.h"

static DEFINE_MUTEX(profiles_lock);
static LIST_HEAD(profiles);
static atomic_t nr_profiles;

int kpmc_profiles_reserve(void)
{
	return atomic_add_unless(&nr_profiles, 1, KPMC_MAX_PROFILES) ? 0 : -EUSERS;
}

void kpmc_profiles_unreserve(void)
{
	atomic_dec(&nr_profiles);
}

void kpmc_profiles_add(struct kpmc_profile *profile)
{
	kref_get(&profile->ref);
	mutex_lock(&profiles_lock);
	list_add_tail(&profile->node, &profiles);
	mutex_unlock(&profiles_lock);
}

bool kpmc_profiles_remove(struct kpmc_profile *profile)
{
	bool listed;

	mutex_lock(&profiles_lock);
	listed = !list_empty(&profile->node);
	list_del_init(&profile->node);
	mutex_unlock(&profiles_lock);
	if (listed)
		kpmc_profiles_unreserve();
	return listed;
}

/* Userspace takes another profile's probes for a tracer's, so OVERLAPPED replaces TRACED. */
static void note_overlap(struct kpmc_profile *profile)
{
	WRITE_ONCE(profile->notes,
		   (profile->notes | KPMC_PROFILE_OVERLAPPED) & ~KPMC_PROFILE_TRACED);
}

void kpmc_profiles_note_tracer(struct kpmc_profile *profile)
{
	mutex_lock(&profiles_lock);
	if (!(profile->notes & KPMC_PROFILE_OVERLAPPED))
		WRITE_ONCE(profile->notes, profile->notes | KPMC_PROFILE_TRACED);
	mutex_unlock(&profiles_lock);
}

static bool is_running(const struct kpmc_profile *profile)
{
	return profile->has_begun && READ_ONCE(profile->phase) != KPMC_PHASE_STOPPED;
}

void kpmc_profiles_calibrating(struct kpmc_profile *profile)
{
	struct kpmc_profile *other;

	mutex_lock(&profiles_lock);
	list_for_each_entry(other, &profiles, node)
		if (is_running(other))
			note_overlap(profile);
	mutex_unlock(&profiles_lock);
}

void kpmc_profiles_started(struct kpmc_profile *profile)
{
	struct kpmc_profile *other;

	mutex_lock(&profiles_lock);
	list_for_each_entry(other, &profiles, node) {
		if (is_running(other)) {
			note_overlap(other);
			note_overlap(profile);
		}
	}
	profile->has_begun = true;
	if (profile->persistent)
		WRITE_ONCE(profile->file, NULL);
	mutex_unlock(&profiles_lock);
}

/* The one with the lowest id in the range, and with @name unless that is NULL. */
static struct kpmc_profile *find(u64 first_id, u64 final_id, const char *name)
{
	struct kpmc_profile *profile, *found = NULL;

	mutex_lock(&profiles_lock);
	list_for_each_entry(profile, &profiles, node) {
		if (profile->set->id >= first_id && profile->set->id <= final_id &&
		    (!name || !strcmp(profile->set->name, name))) {
			found = profile;
			final_id = profile->set->id;
		}
	}
	if (found)
		kref_get(&found->ref);
	mutex_unlock(&profiles_lock);
	return found;
}

struct kpmc_profile *kpmc_profile_by_id(u64 id)
{
	return find(id, id, NULL);
}

struct kpmc_profile *kpmc_profile_by_name(const char *name)
{
	return find(0, U64_MAX, name);
}

struct kpmc_profile *kpmc_profile_after(u64 id)
{
	return id == U64_MAX ? NULL : find(id + 1, U64_MAX, NULL);
}

struct kpmc_profile *kpmc_profile_next(struct kpmc_profile *profile)
{
	u64 id = profile->set->id;

	kpmc_profile_put(profile);
	return kpmc_profile_after(id);
}
