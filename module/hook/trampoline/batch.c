// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpu.h>
#include <linux/module.h>
#include <linux/random.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/workqueue.h>

#include "arch/probes.h"
#include "batch.h"
#include "compat/ftrace.h"
#include "hook/hooks.h"
#include "profile/keeper.h"
#include "map.h"
#include "profile/listener.h"

#define STILL_ATTACHED	(LONG_MAX / 2)

DEFINE_MUTEX(kpmc_trampoline_lock);	/* see batch.h */
static LIST_HEAD(batches);

/* Taken before kpmc_trampoline_lock, under which no notifier may be registered. */
static DEFINE_MUTEX(watch_lock);
static bool watching;
static unsigned long secret;		/* 0 until the first batch */

/* Inside ftrace's direct_mutex. Unregistering must name the address that is in force. */
static DEFINE_MUTEX(bypass_lock);

/*
 * A live patch sends a function's calls elsewhere, which the trampoline cannot follow.
 * If we only refused to share, a profile would keep the patch from being applied. So
 * the whole group stops measuring, since ftrace has one address for all of it.
 */
static KPMC_OPS_FUNC(on_sharing, ops, cmd)
{
	struct kpmc_group *group = container_of(ops, struct kpmc_group, ops);
	int err = 0;

	if (cmd == FTRACE_OPS_CMD_ENABLE_SHARE_IPMODIFY_SELF)
		return -EBUSY;
	if (cmd != FTRACE_OPS_CMD_ENABLE_SHARE_IPMODIFY_PEER)
		return 0;
	mutex_lock(&bypass_lock);
	if (!group->bypassed) {
		err = group->leaving ? -EBUSY : kpmc_modify_direct(ops, kpmc_trampoline_bypass);
		WRITE_ONCE(group->bypassed, !err);
	}
	mutex_unlock(&bypass_lock);
	return err;
}

int kpmc_group_register(struct kpmc_group *group, unsigned long *calls, unsigned int nr)
{
	group->ops.ops_func = on_sharing;
	return ftrace_set_filter_ips(&group->ops, calls, nr, 0, 0) ?:
	       kpmc_register_direct(&group->ops, kpmc_trampoline);
}

void kpmc_group_remove(struct kpmc_batch *batch, struct kpmc_group *group)
{
	lockdep_assert_held(&kpmc_trampoline_lock);
	mutex_lock(&bypass_lock);
	group->leaving = true;
	mutex_unlock(&bypass_lock);
	if (group->ops.flags & FTRACE_OPS_FL_ENABLED)
		WARN_ON(kpmc_unregister_direct(&group->ops, group->bypassed ?
					       kpmc_trampoline_bypass : kpmc_trampoline));
	ftrace_free_filter(&group->ops);
	kpmc_for_each_probe(batch, probe) {
		if (probe->group == group) {
			kpmc_map_remove(probe);
			probe->group = NULL;
		}
	}
	list_del(&group->node);
	kfree(group);
}

/* A module's init text goes once it is live. */
static bool is_text_going(unsigned long address, const struct module *module, unsigned long state)
{
	if (state == MODULE_STATE_LIVE)
		return within_module_init(address, module);
	return state == MODULE_STATE_GOING && within_module(address, module);
}

/* ftrace would keep the addresses, and apply them to the next module that is loaded there. */
static int on_module(struct notifier_block *notifier, unsigned long state, void *module)
{
	struct kpmc_batch *batch;

	mutex_lock(&kpmc_trampoline_lock);
	list_for_each_entry(batch, &batches, node) {
		kpmc_for_each_probe(batch, probe) {
			if (probe->group && is_text_going(probe->body, module, state))
				kpmc_group_remove(batch, probe->group);
		}
	}
	mutex_unlock(&kpmc_trampoline_lock);
	return NOTIFY_OK;
}

/* After that of kprobes: code that still takes a kprobe has not been through here. */
static struct notifier_block module_notifier = { .notifier_call = on_module, .priority = -1 };

static void on_exit(void *unused, struct task_struct *task)
{
	kpmc_tickets_void(secret);
}

static const struct kpmc_listener listener = { "sched_process_exit", on_exit };

static int watch(void)
{
	int err;

	if (watching)
		return 0;
	if (!secret)
		secret = get_random_long() | 1;
	err = kpmc_listen(&listener, 1, NULL);
	if (err)
		return err;
	register_module_notifier(&module_notifier);
	watching = true;
	return 0;
}

/* Frees the batches that are over, and returns whether any awaits a straggler. */
static bool reap(void)
{
	struct kpmc_batch *batch, *next;
	bool draining = false;

	mutex_lock(&watch_lock);
	mutex_lock(&kpmc_trampoline_lock);
	list_for_each_entry_safe(batch, next, &batches, node) {
		long stragglers = atomic_long_read_acquire(&batch->stragglers);

		draining |= stragglers && stragglers < STILL_ATTACHED / 2;
		if (!stragglers) {
			list_del(&batch->node);
			kvfree(batch);
		}
	}
	mutex_unlock(&kpmc_trampoline_lock);
	/* Only holders of watch_lock change the list. */
	if (watching && list_empty(&batches)) {
		unregister_module_notifier(&module_notifier);
		kpmc_unlisten(&listener, 1, NULL);
		watching = false;
	}
	mutex_unlock(&watch_lock);
	return draining;
}

/* The last straggler may be under the scheduler's locks, where it could queue no work. */
static void reap_and_repeat(struct work_struct *work)
{
	if (reap())
		queue_delayed_work(system_long_wq, to_delayed_work(work),
				   round_jiffies_relative(HZ));
}

static DECLARE_DELAYED_WORK(reaper, reap_and_repeat);

struct kpmc_batch *kpmc_batch_create_and_lock(unsigned int nr_probes)
{
	struct kpmc_batch *batch;
	int err;

	batch = kvzalloc(struct_size(batch, probes, nr_probes), GFP_KERNEL_ACCOUNT);
	if (!batch)
		return ERR_PTR(-ENOMEM);
	mutex_lock(&watch_lock);
	err = watch() ?: kpmc_keep_ftrace_on();
	if (err) {
		mutex_unlock(&watch_lock);
		queue_delayed_work(system_long_wq, &reaper, 0);
		kvfree(batch);
		return ERR_PTR(err);
	}
	INIT_LIST_HEAD(&batch->groups);
	atomic_long_set(&batch->stragglers, STILL_ATTACHED);
	batch->nr_probes = nr_probes;
	kpmc_for_each_probe(batch, probe) {
		probe->secret = secret;
		probe->batch = batch;
	}
	__module_get(THIS_MODULE);

	mutex_lock(&kpmc_trampoline_lock);
	list_add(&batch->node, &batches);
	mutex_unlock(&watch_lock);
	return batch;
}

void kpmc_batch_detach(struct kpmc_batch *batch, struct kpmc_profile *profile)
{
	struct kpmc_group *group, *next;
	long inside;

	mutex_lock(&kpmc_trampoline_lock);
	list_for_each_entry_safe(group, next, &batch->groups, node)
		kpmc_group_remove(batch, group);
	mutex_unlock(&kpmc_trampoline_lock);

	/*
	 * No call comes in any more. Those that go out use their site with
	 * interrupts off, also on a CPU that is halfway down and takes no IPI.
	 */
	cpus_read_lock();
	kpmc_for_each_probe(batch, probe)
		WRITE_ONCE(probe->site, NULL);
	kick_all_cpus_sync();
	cpus_read_unlock();

	inside = kpmc_calls_to_come_back(profile, &kpmc_trampoline_hook);
	atomic_long_sub(STILL_ATTACHED - inside - 1, &batch->stragglers);
	kpmc_batch_put(batch);
	kpmc_let_ftrace_off();
	mod_delayed_work(system_long_wq, &reaper, 0);
}

void kpmc_trampolines_exit(void)
{
	if (!secret)
		return;
	cancel_delayed_work_sync(&reaper);
	reap();
	kpmc_listeners_wait();
	/* A call that has been counted out still has the trampoline's last instructions to run. */
	kpmc_wait_for_trampolines();
}
