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

/*
 * A set that lookups find, and whose opener named it, also has a handle for readers that cannot
 * sleep. The low bits are an index of this table, and the others make it unique for good. Readers
 * keep interrupts off, and closing such a set waits for them.
 */
extern struct kpmc_set __rcu *kpmc_handles[KPMC_MAX_SETS];

/* Returns a handle, which is positive, or -ENOENT. It reads at most @size bytes of @name. */
s64 kpmc_handle_by_name(const char *name, size_t size);

/* Returns NULL if the set has been closed, or @handle never was one. */
static __always_inline struct kpmc_set *kpmc_set_by_handle(s64 handle)
{
	struct kpmc_set *set = rcu_dereference_raw(kpmc_handles[(u64)handle % KPMC_MAX_SETS]);

	return set && set->handle == handle ? set : NULL;
}

void kpmc_set_put(struct kpmc_set *set);

/* The body runs with a reference and no lock. Leaving the loop early would leak that. */
#define kpmc_for_each_set(set) \
	for (struct kpmc_set *set = kpmc_find_after(0); set; set = kpmc_find_next(set))

#endif
