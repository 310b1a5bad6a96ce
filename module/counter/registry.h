/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COUNTER_REGISTRY_H
#define KPMC_COUNTER_REGISTRY_H

#include "set.h"

/* Gives the set its id and reserves its name. Only hotplug sees it so far. */
int kpmc_registry_add(struct kpmc_set *set);
/* Lets lookups find it. */
void kpmc_registry_reveal(struct kpmc_set *set);
/* Returns true to one caller, who takes over the registry's reference. */
bool kpmc_registry_remove(struct kpmc_set *set);

/* Calls @fn on every set, oldest first, under the registry's lock. */
void kpmc_registry_for_each(void (*fn)(struct kpmc_set *set, unsigned int cpu), unsigned int cpu);

/* These return a reference, or NULL. */
struct kpmc_set *kpmc_find_by_id(u64 id);
struct kpmc_set *kpmc_find_by_name(const char *name);
struct kpmc_set *kpmc_find_after(u64 id);
/* Drops the reference to @set. */
struct kpmc_set *kpmc_find_next(struct kpmc_set *set);

/* Holds a reference, and no lock, for each turn. Do not leave it early. */
#define kpmc_for_each_set(set) \
	for (struct kpmc_set *set = kpmc_find_after(0); set; set = kpmc_find_next(set))

#endif
