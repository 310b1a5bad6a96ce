// SPDX-License-Identifier: GPL-2.0-only
/* Named regions, which a module's author marks in the source. */
#include <linux/kpmc.h>
#include <linux/mutex.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>

#include "common/names.h"
#include "hooks.h"
#include "profile/call/fast.h"
#include "region.h"

struct kpmc_region {
	struct kpmc_site __rcu *site;	/* written under regions_lock */
	struct list_head node;		/* empty once destroyed */
	char name[KPMC_NAME_SIZE];
};

DEFINE_STATIC_KEY_FALSE(kpmc_regions_measured);
EXPORT_SYMBOL_GPL(kpmc_regions_measured);

/* A region is freed by whichever comes last: its destruction, or the end of its measuring. */
static DEFINE_MUTEX(regions_lock);
static LIST_HEAD(regions);		/* in the order of their names */
static struct kpmc_region stub = { .node = LIST_HEAD_INIT(stub.node) };

static struct kpmc_site *site_of(struct kpmc_region *region)
{
	return rcu_dereference_protected(region->site, lockdep_is_held(&regions_lock));
}

/* The first whose name is not before @name, or NULL. */
static struct kpmc_region *first_from(const char *name)
{
	struct kpmc_region *region;

	lockdep_assert_held(&regions_lock);
	list_for_each_entry(region, &regions, node)
		if (strcmp(region->name, name) >= 0)
			return region;
	return NULL;
}

/**
 * kpmc_region_create() - name a stretch of code, so that it can be measured
 * @name: as for a set, and not that of another region
 *
 * Mark the stretch with kpmc_region_begin() and kpmc_region_end(), in as many
 * places as you like. "pmcctl region NAME" then measures it.
 *
 * Context: Process context. May sleep.
 * Return: The region, or an ERR_PTR() of -EINVAL or -ENAMETOOLONG for a bad
 * name, -EEXIST or -ENOMEM.
 */
struct kpmc_region *kpmc_region_create(const char *name)
{
	struct kpmc_region *region, *next;

	if (name && strnlen(name, KPMC_NAME_SIZE) == KPMC_NAME_SIZE)
		return ERR_PTR(-ENAMETOOLONG);
	if (!name || !kpmc_is_set_name(name))
		return ERR_PTR(-EINVAL);
	region = kzalloc(sizeof(*region), GFP_KERNEL_ACCOUNT);
	if (!region)
		return ERR_PTR(-ENOMEM);
	strscpy(region->name, name, sizeof(region->name));

	mutex_lock(&regions_lock);
	next = first_from(name);
	if (next && !strcmp(next->name, name)) {
		kfree(region);
		region = ERR_PTR(-EEXIST);
	} else {
		list_add_tail(&region->node, next ? &next->node : &regions);
	}
	mutex_unlock(&regions_lock);
	return region;
}
EXPORT_SYMBOL_GPL(kpmc_region_create);

/**
 * kpmc_region_destroy() - remove a region
 * @region: the region; NULL and errors are ignored
 *
 * No begin or end of it may be running, or come later. A profile that is
 * measuring it keeps its results.
 *
 * Context: Process context. May sleep.
 */
void kpmc_region_destroy(struct kpmc_region *region)
{
	if (IS_ERR_OR_NULL(region))
		return;
	mutex_lock(&regions_lock);
	list_del_init(&region->node);
	if (!site_of(region))
		kfree(region);
	mutex_unlock(&regions_lock);
}
EXPORT_SYMBOL_GPL(kpmc_region_destroy);

/* Asking for the return address costs a stack frame, so it is done here, after a tail call. */
static noinline u64 begin_with_caller(struct kpmc_site *site, unsigned long flags)
{
	u64 token = kpmc_call_enter(site, kpmc_level(preempt_count()), 0,
				    (struct kpmc_caller){ .address = _RET_IP_ });

	kpmc_arch_irq_restore(flags);
	return token;
}

/*
 * The part of kpmc_region_begin() that is not inline. With interrupts off, it
 * is an RCU reader.
 *
 * Context: Any.
 */
u64 __kpmc_region_begin(struct kpmc_region *region)
{
	struct kpmc_site *site;
	unsigned long flags;

	if (IS_ERR_OR_NULL(region))
		return 0;
	flags = kpmc_arch_irq_save();
	site = rcu_dereference_raw(region->site);
	if (unlikely(!site)) {
		kpmc_arch_irq_restore(flags);
		return 0;
	}
	if (unlikely(site->wants_caller))
		return begin_with_caller(site, flags);
	return kpmc_fast_enter(0, site, raw_cpu_ptr(site->cpus), flags);
}
EXPORT_SYMBOL_GPL(__kpmc_region_begin);

/*
 * The part of kpmc_region_end() that is not inline.
 *
 * Context: The task or interrupt that began it.
 */
void __kpmc_region_end(struct kpmc_region *region, u64 token)
{
	struct kpmc_site *site;
	unsigned long flags;

	flags = kpmc_arch_irq_save();
	site = rcu_dereference_raw(region->site);
	if (likely(site))
		kpmc_fast_leave(site, token, raw_cpu_ptr(site->cpus), flags);
	else
		kpmc_arch_irq_restore(flags);
}
EXPORT_SYMBOL_GPL(__kpmc_region_end);

bool kpmc_region_next(char *name, bool *measured)
{
	struct kpmc_region *region;
	bool found = false;

	mutex_lock(&regions_lock);
	list_for_each_entry(region, &regions, node) {
		found = strcmp(region->name, name) > 0;
		if (found) {
			strscpy_pad(name, region->name, KPMC_NAME_SIZE);
			*measured = site_of(region);
			break;
		}
	}
	mutex_unlock(&regions_lock);
	return found;
}

void kpmc_regions_exit(void)
{
	struct kpmc_region *region, *next;

	list_for_each_entry_safe(region, next, &regions, node) {
		pr_warn("region \"%s\" was left behind by its module\n", region->name);
		kpmc_region_destroy(region);
	}
}

/* With no @name, this attaches to the stub. */
static int attach_to(struct kpmc_site *site, const char *name)
{
	struct kpmc_region *region;
	int err = 0;

	mutex_lock(&regions_lock);
	region = name ? first_from(name) : &stub;
	if (!region || (name && strcmp(region->name, name))) {
		err = -ENOENT;
	} else if (site_of(region)) {
		err = -EBUSY;
	} else {
		site->probe = region;
		rcu_assign_pointer(region->site, site);
	}
	mutex_unlock(&regions_lock);
	if (!err)
		static_branch_inc(&kpmc_regions_measured);
	return err;
}

static int attach(struct kpmc_site *site, const struct kpmc_target *target)
{
	return attach_to(site, target->name);
}

static int attach_stub(struct kpmc_site *site)
{
	return attach_to(site, NULL);
}

static void detach(struct kpmc_site *sites, unsigned int nr_sites)
{
	kpmc_for_each_attached(site, sites, nr_sites, &kpmc_region_hook) {
		struct kpmc_region *region = site->probe;

		mutex_lock(&regions_lock);
		RCU_INIT_POINTER(region->site, NULL);
		if (list_empty(&region->node) && region != &stub)
			kfree(region);
		mutex_unlock(&regions_lock);
		site->probe = NULL;
		static_branch_dec(&kpmc_regions_measured);
	}
	synchronize_rcu();
}

static void inspect(struct kpmc_site *site)
{
	struct kpmc_region *region = site->probe;

	mutex_lock(&regions_lock);
	if (list_empty(&region->node))
		site->notes |= KPMC_NOTE_GONE;
	mutex_unlock(&regions_lock);
}

static void call_stub(const struct kpmc_site *site, bool hooked)
{
	struct kpmc_region *region = site->probe;
	u64 token;

	if (!hooked)
		return;
	token = kpmc_region_begin(region);
	/* A real region has code between the two, so the compiler must not merge them here. */
	OPTIMIZER_HIDE_VAR(token);
	kpmc_region_end(region, token);
}

const struct kpmc_hook kpmc_region_hook = {
	.name = "region",
	.pairing = KPMC_PAIR_BY_HANDLE,
	.attach = attach,
	.detach = detach,
	.inspect = inspect,
	.attach_stub = attach_stub,
	.call_stub = call_stub,
};
