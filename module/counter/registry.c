// SPDX-License-Identifier: GPL-2.0-only
/* Every open set, by id, by name and by handle, and the references that lookups take. */
#include <linux/kernel.h>
#include <linux/percpu.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "registry.h"

static DEFINE_MUTEX(registry_lock);
static LIST_HEAD(sets);		/* by rising id */
static unsigned int nr_sets;
static u64 last_id;

/* Both are written under registry_lock. */
struct kpmc_set __rcu *kpmc_handles[KPMC_MAX_SETS];
static unsigned int handles_end;	/* no entry from here on has ever been used */

static void free_set(struct kref *ref)
{
	struct kpmc_set *set = container_of(ref, struct kpmc_set, ref);

	if (set->task)
		put_task_struct(set->task);
	free_percpu(set->slots);
	free_percpu(set->epoch);
	free_cpumask_var(set->cpus);
	kvfree(set->counters);
	kfree(set->events);
	mutex_destroy(&set->lock);
	kfree(set);
}

void kpmc_set_put(struct kpmc_set *set)
{
	kref_put(&set->ref, free_set);
}

static struct kpmc_set *named(const char *name)
{
	struct kpmc_set *set;

	lockdep_assert_held(&registry_lock);
	list_for_each_entry(set, &sets, node)
		if (!strcmp(set->name, name))
			return set;
	return NULL;
}

int kpmc_registry_add(struct kpmc_set *set)
{
	int err = 0;

	mutex_lock(&registry_lock);
	if (named(set->name)) {
		err = -EEXIST;
	} else if (nr_sets == KPMC_MAX_SETS) {
		err = -ENOSPC;
	} else {
		set->id = ++last_id;
		/* A caller's name cannot have an '@', so this one is free. */
		if (!set->name[0])
			snprintf(set->name, sizeof(set->name), "@%llu", set->id);
		kref_get(&set->ref);
		list_add_tail(&set->node, &sets);
		nr_sets++;
	}
	mutex_unlock(&registry_lock);
	return err;
}

/* An entry is always free, because each that is used belongs to another listed set. */
static void give_handle(struct kpmc_set *set)
{
	unsigned int index = 0;

	while (rcu_access_pointer(kpmc_handles[index]))
		index++;
	set->handle = set->id * KPMC_MAX_SETS + index;
	rcu_assign_pointer(kpmc_handles[index], set);
	WRITE_ONCE(handles_end, max(handles_end, index + 1));
}

s64 kpmc_handle_by_name(const char *name, size_t size)
{
	for (unsigned int i = 0; i < READ_ONCE(handles_end); i++) {
		const struct kpmc_set *set = rcu_dereference_raw(kpmc_handles[i]);

		if (set && !strncmp(set->name, name, size))
			return set->handle;
	}
	return -ENOENT;
}

void kpmc_registry_reveal(struct kpmc_set *set)
{
	mutex_lock(&registry_lock);
	set->visible = true;
	/* The others have no handle, and so can be closed with no wait. */
	if (set->name[0] != '@')
		give_handle(set);
	mutex_unlock(&registry_lock);
}

bool kpmc_registry_remove(struct kpmc_set *set)
{
	bool listed;

	mutex_lock(&registry_lock);
	listed = !list_empty(&set->node);
	if (listed) {
		list_del_init(&set->node);
		nr_sets--;
		if (set->handle)
			RCU_INIT_POINTER(kpmc_handles[set->handle % KPMC_MAX_SETS], NULL);
	}
	mutex_unlock(&registry_lock);
	return listed;
}

void kpmc_registry_for_each(void (*fn)(struct kpmc_set *set, unsigned int cpu), unsigned int cpu)
{
	struct kpmc_set *set;

	mutex_lock(&registry_lock);
	list_for_each_entry(set, &sets, node)
		fn(set, cpu);
	mutex_unlock(&registry_lock);
}

struct kpmc_set *kpmc_find_by_name(const char *name)
{
	struct kpmc_set *set;

	mutex_lock(&registry_lock);
	set = named(name);
	if (set && set->visible)
		kref_get(&set->ref);
	else
		set = NULL;
	mutex_unlock(&registry_lock);
	return set;
}

static struct kpmc_set *find_between(u64 first_id, u64 final_id)
{
	struct kpmc_set *set, *found = NULL;

	mutex_lock(&registry_lock);
	list_for_each_entry(set, &sets, node) {
		if (set->visible && set->id >= first_id && set->id <= final_id) {
			kref_get(&set->ref);
			found = set;
			break;
		}
	}
	mutex_unlock(&registry_lock);
	return found;
}

struct kpmc_set *kpmc_find_by_id(u64 id)
{
	return find_between(id, id);
}

struct kpmc_set *kpmc_find_after(u64 id)
{
	return id == U64_MAX ? NULL : find_between(id + 1, U64_MAX);
}

struct kpmc_set *kpmc_find_next(struct kpmc_set *set)
{
	u64 id = set->id;

	kpmc_set_put(set);
	return kpmc_find_after(id);
}
