/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COUNTER_REGISTRY_H
#define KPMC_COUNTER_REGISTRY_H

#include "set.h"

/* Gives the set its id and reserves its name. So far, only hotplug can see it. */
int kpmc_registry_add(struct kpmc_set *set);
/* Lets lookups find the set. */
void kpmc_registry_reveal(struct kpmc_set *set);
/* Returns true to one caller, who takes over the registry's reference. */
bool kpmc_registry_remove(struct kpmc_set *set);

/* Calls @fn on every set, oldest first, under the registry's lock. */
void kpmc_registry_for_each(void (*fn)(struct kpmc_set *set, unsigned int cpu), unsigned int cpu);

/* These return a reference, or NULL. */
struct kpmc_set *kpmc_find_by_id(u64 id);
struct kpmc_set *kpmc_find_by_name(const char *name);
struct kpmc_set *kpmc_find_after(u64 id);
/* Drops the reference to @set, and returns one to the next. */
struct kpmc_set *kpmc_find_next(struct kpmc_set *set);

void kpmc_set_put(struct kpmc_set *set);

/* The body runs with a reference and no lock. Leaving the loop early would leak that. */
#define kpmc_for_each_set(set) \
	for (struct kpmc_set *set = kpmc_find_after(0); set; set = kpmc_find_next(set))

#endif
