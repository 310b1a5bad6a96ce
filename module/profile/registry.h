/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_PROFILE_REGISTRY_H
#define KPMC_PROFILE_REGISTRY_H

#include "profile.h"

/* Counts one more profile against the limit, before anything is allocated for it. */
int kpmc_profiles_reserve(void);
void kpmc_profiles_unreserve(void);
void kpmc_profiles_add(struct kpmc_profile *profile);
/* Returns true to one caller, who takes over the registry's reference. */
bool kpmc_profiles_remove(struct kpmc_profile *profile);
/* Marks it as overlapped if another is running, whose probes its calibration will count. */
void kpmc_profiles_calibrating(struct kpmc_profile *profile);
/* Marks it and any running ones as overlapped. A persistent one stops belonging to its file. */
void kpmc_profiles_started(struct kpmc_profile *profile);
void kpmc_profiles_note_tracer(struct kpmc_profile *profile);

/* These return a reference, or NULL. */
struct kpmc_profile *kpmc_profile_by_id(u64 id);
struct kpmc_profile *kpmc_profile_by_name(const char *name);
struct kpmc_profile *kpmc_profile_after(u64 id);
/* Drops the reference to @profile, and returns one to the next. */
struct kpmc_profile *kpmc_profile_next(struct kpmc_profile *profile);

/* The body runs with a reference and no lock. Leaving the loop early would leak that. */
#define kpmc_for_each_profile(profile)						\
	for (struct kpmc_profile *profile = kpmc_profile_after(0); profile;	\
	     profile = kpmc_profile_next(profile))

#endif
