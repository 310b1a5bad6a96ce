/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The probes of one profile, and their lifetime. A batch holds a reference to
 * kpmc from its creation until it is detached and every call in it has returned
 * or lost its task.
 */
#ifndef KPMC_HOOK_TRAMPOLINE_BATCH_H
#define KPMC_HOOK_TRAMPOLINE_BATCH_H

#include <linux/ftrace.h>
#include <linux/module.h>
#include <linux/mutex.h>

#include "ticket.h"

/*
 * Protects the batches, their groups and the map. It is taken under a profile's
 * lock and in a module notifier, and around the locks of kprobes and ftrace.
 */
extern struct mutex kpmc_trampoline_lock;

/* The probes in one module, which ftrace must forget before that module goes. */
struct kpmc_group {
	struct ftrace_ops ops;
	struct list_head node;
	/* These two change under bypass_lock. */
	bool bypassed;			/* it has made way for a live patch */
	bool leaving;
};

struct kpmc_batch {
	struct list_head node;
	struct list_head groups;
	/* Once detached: the calls that are still inside. Until then, far from zero. */
	atomic_long_t stragglers;
	unsigned int nr_probes;
	struct kpmc_probe probes[];	/* by target; those of other hooks have no site */
};

#define kpmc_for_each_probe(batch, probe)			\
	for (struct kpmc_probe *probe = (batch)->probes;	\
	     probe < (batch)->probes + (batch)->nr_probes; probe++)

/* Takes kpmc_trampoline_lock, unless it returns an error. */
struct kpmc_batch *kpmc_batch_create_and_lock(unsigned int nr_probes);
/* Under the lock: has the ftrace sites at @calls call the trampoline. */
int kpmc_group_register(struct kpmc_group *group, unsigned long *calls, unsigned int nr);
/* Under the lock: stops the calls, and takes the group's probes off the map. */
void kpmc_group_remove(struct kpmc_batch *batch, struct kpmc_group *group);
/* Not under the lock. @profile is that of the sites. */
void kpmc_batch_detach(struct kpmc_batch *batch, struct kpmc_profile *profile);

/* For a straggler, in any context. The batch may be freed as soon as the count is down. */
static inline void kpmc_batch_put(struct kpmc_batch *batch)
{
	if (atomic_long_dec_and_test(&batch->stragglers))
		module_put(THIS_MODULE);
}

#endif
