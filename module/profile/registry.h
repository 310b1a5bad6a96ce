/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_PROFILE_REGISTRY_H
#define KPMC_PROFILE_REGISTRY_H

#include "profile.h"

/* Reserves room for one more, until it is added or the room is given back. */
int kpmc_catalogue_reserve(void);
void kpmc_catalogue_unreserve(void);
void kpmc_catalogue_add(struct kpmc_profile *profile);
/* Returns true to one caller, who takes over the catalogue's reference. */
bool kpmc_catalogue_remove(struct kpmc_profile *profile);
/* Notes an overlap with those that run, and frees a persistent one from its file. */
void kpmc_catalogue_started(struct kpmc_profile *profile);
void kpmc_catalogue_note_tracer(struct kpmc_profile *profile);

/* These return a reference, or NULL. */
struct kpmc_profile *kpmc_profile_by_id(u64 id);
struct kpmc_profile *kpmc_profile_by_name(const char *name);
struct kpmc_profile *kpmc_profile_after(u64 id);
/* Drops the reference to @profile. */
struct kpmc_profile *kpmc_profile_next(struct kpmc_profile *profile);

/* Holds a reference, and no lock, for each turn. Do not leave it early. */
#define kpmc_for_each_profile(profile)						\
	for (struct kpmc_profile *profile = kpmc_profile_after(0); profile;	\
	     profile = kpmc_profile_next(profile))

#endif
