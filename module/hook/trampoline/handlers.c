// SPDX-License-Identifier: GPL-2.0-only
/* A call's way through the trampoline. Nothing here sleeps, allocates or locks. */
#include <linux/irqflags.h>
#include <linux/sched/task_stack.h>

#include "arch/probes.h"
#include "batch.h"
#include "handlers.h"
#include "map.h"
#include "profile/call/fast.h"

void kpmc_on_shared_site(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
			 struct ftrace_regs *regs)
{
	unsigned long body = ip + KPMC_CALL_SIZE;

	if (!kpmc_arch_call_directly(regs, kpmc_resident_module->shared_trampoline, body))
		WRITE_ONCE((*kpmc_probe_of(body))->bypassed, true);
}

static __always_inline u64 enter(struct kpmc_ticket *ticket, struct kpmc_probe *probe,
				 unsigned long caller)
{
	unsigned long flags;

	ticket->probe = probe;
	raw_local_irq_save(flags);
	return kpmc_quick_enter((unsigned long)ticket, probe->site, caller, flags);
}

/* Unregistering from ftrace waits for every task that is on its way to these two. */
noinline u64 kpmc_trampoline_enter_shared(struct kpmc_ticket *ticket, unsigned long body,
					  unsigned long caller)
{
	struct kpmc_probe *probe = *kpmc_probe_of(body);

	kpmc_note_shared(probe->site);
	return enter(ticket, probe, caller);
}

u64 kpmc_trampoline_enter(struct kpmc_ticket *ticket, unsigned long body, unsigned long caller)
{
	if (unlikely(kpmc_arch_has_kprobe(body)))
		return kpmc_trampoline_enter_shared(ticket, body, caller);
	return enter(ticket, *kpmc_probe_of(body), caller);
}

static noinline void leave_late(struct kpmc_probe *probe, unsigned long flags)
{
	raw_local_irq_restore(flags);
	kpmc_stragglers_put(probe->stragglers);
}

void kpmc_trampoline_leave(struct kpmc_probe *probe, struct kpmc_ticket *ticket)
{
	struct kpmc_site *site;
	unsigned long flags;

	raw_local_irq_save(flags);
	site = READ_ONCE(probe->site);
	if (likely(site))
		kpmc_quick_leave(site, (unsigned long)ticket, flags);
	else
		leave_late(probe, flags);
}

static void void_ticket(struct kpmc_probe *probe)
{
	struct kpmc_site *site;
	unsigned long flags;

	raw_local_irq_save(flags);
	site = READ_ONCE(probe->site);
	if (site) {
		kpmc_count_exit(site);
		raw_local_irq_restore(flags);
	} else {
		leave_late(probe, flags);
	}
}

/* Searching costs an exit some hundred instructions, where a list would cost every call a few. */
void kpmc_tickets_void(unsigned long secret)
{
	/* What lies above that is the user's to write. */
	const void *end = (void *)task_pt_regs(current) - sizeof(struct kpmc_ticket);

	for (const void *at = __builtin_frame_address(0); at <= end; at += sizeof(long)) {
		const struct kpmc_ticket *ticket = at;

		if (READ_ONCE_NOCHECK(ticket->seal) == (unsigned long)ticket + secret)
			void_ticket(READ_ONCE_NOCHECK(ticket->probe));
	}
}
