// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps x86's NMI handlers out of a call's cost. The kernel runs every NMI_LOCAL
 * handler for every NMI, so one of ours goes first in that chain and one last.
 *
 * An NMI can land where a counter cannot be read, and pausing the frame there would
 * lose the call. So the frame runs on, and the last handler moves what it has
 * gathered since the first, for the events that both could read.
 */
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/rculist.h>
#include <asm/nmi.h>

#include "context_x86.h"
#include "profile/state/cpu.h"

static DEFINE_MUTEX(nmi_lock);		/* for writers of the list, and the registration */
static HLIST_HEAD(listeners);

static bool read_own(struct kpmc_cpu *cpu, const struct kpmc_frame *frame, size_t event, u64 *own)
{
	struct kpmc_slot *slot = &cpu->slots[event];
	u64 now;

	if (kpmc_read_slot(slot, kpmc_slot_event(slot), &now))
		return false;
	*own = frame->ledger[event].own + now - READ_ONCE(slot->offset);
	return true;
}

static void nmi_begins(struct kpmc_cpu *cpu)
{
	struct kpmc_checkpoint *checkpoint = &cpu->in_nmi;
	struct kpmc_frame *frame = cpu->context->top;

	checkpoint->frame = frame;
	checkpoint->events = 0;
	for (unsigned int i = 0; frame && i < cpu->nr_events; i++)
		if (read_own(cpu, frame, i, &checkpoint->own[i]))
			checkpoint->events |= BIT(i);
}

static void nmi_ends(struct kpmc_cpu *cpu)
{
	struct kpmc_checkpoint *checkpoint = &cpu->in_nmi;
	struct kpmc_frame *frame = checkpoint->frame;
	u64 own;

	checkpoint->frame = NULL;
	for (unsigned int i = 0; frame && frame == cpu->context->top && i < cpu->nr_events; i++) {
		if ((checkpoint->events & BIT(i)) && read_own(cpu, frame, i, &own)) {
			frame->ledger[i].own -= own - checkpoint->own[i];
			frame->ledger[i].account[KPMC_TO_IRQ] += own - checkpoint->own[i];
		}
	}
}

static __always_inline int for_each_profile(void (*action)(struct kpmc_cpu *cpu))
{
	struct kpmc_profile *profile;

	/* The PMU's own handler comes between ours, so neither is inside it. */
	raw_cpu_write(kpmc_driver_at_rest, true);
	hlist_for_each_entry_rcu(profile, &listeners, nmi_node) {
		struct kpmc_cpu *cpu = raw_cpu_ptr(profile->cpus);

		kpmc_disturb(cpu);
		if (kpmc_claim(cpu)) {
			action(cpu);
			kpmc_release(cpu);
		}
	}
	raw_cpu_write(kpmc_driver_at_rest, false);
	return NMI_DONE;
}

static int first_handler(unsigned int type, struct pt_regs *regs)
{
	return for_each_profile(nmi_begins);
}

static int last_handler(unsigned int type, struct pt_regs *regs)
{
	return for_each_profile(nmi_ends);
}

void kpmc_nmi_listen(struct kpmc_profile *profile)
{
	mutex_lock(&nmi_lock);
	if (hlist_empty(&listeners)) {
		register_nmi_handler(NMI_LOCAL, last_handler, 0, "kpmc_last");
		register_nmi_handler(NMI_LOCAL, first_handler, NMI_FLAG_FIRST, "kpmc_first");
	}
	hlist_add_head_rcu(&profile->nmi_node, &listeners);
	mutex_unlock(&nmi_lock);
}

void kpmc_nmi_unlisten(struct kpmc_profile *profile)
{
	mutex_lock(&nmi_lock);
	hlist_del_rcu(&profile->nmi_node);
	if (hlist_empty(&listeners)) {
		/* Each waits for a grace period. */
		unregister_nmi_handler(NMI_LOCAL, "kpmc_first");
		unregister_nmi_handler(NMI_LOCAL, "kpmc_last");
	} else {
		synchronize_rcu();
	}
	mutex_unlock(&nmi_lock);
}
