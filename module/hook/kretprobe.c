// SPDX-License-Identifier: GPL-2.0-only
/* Kernel functions, through kretprobes. */
#include <linux/kprobes.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "arch/probes.h"
#include "chain_padding.h"
#include "hooks.h"
#include "kprobe_target.h"
#include "kprobes_switch.h"
#include "profile/call/fast.h"
#include "profile/call/ftrace_pin.h"

struct probe {
	struct kretprobe kretprobe;
	struct kpmc_site *site;
	struct kpmc_decoys *decoys;
	const void *ftrace_site;
	unsigned int times_off;		/* of all kprobes, when it was armed */
	bool watches_switch;
	bool keeps_ftrace;
};

/* Stands for the site of a function that has none. */
static const u64 no_site;

/* What an instance carries from the entry to the return. */
struct ticket {
	struct kpmc_site *site;
	u64 mark;
};

/* Apart, so that its tail calls all come back to one place. */
static noinline u64 enter(struct kpmc_site *site, unsigned int probed_count, unsigned long caller)
{
	unsigned long flags;

	if (unlikely(probed_count != preempt_count()))
		return kpmc_call_enter(site, kpmc_level(probed_count), 0,
				       (struct kpmc_caller){ .address = caller });
	raw_local_irq_save(flags);
	return kpmc_quick_enter(0, site, caller, flags);
}

static __always_inline bool is_shared(const struct probe *probe)
{
	const struct list_head *kprobes = &probe->kretprobe.kp.list;

	/* Alone, it is on no list, or is the only one on its list. */
	return READ_ONCE(kprobes->next) != READ_ONCE(kprobes->prev) ||
	       kpmc_arch_site_is_shared(READ_ONCE(probe->ftrace_site));
}

static int on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *kretprobe = get_kretprobe(instance);
	struct ticket *ticket = (struct ticket *)instance->data;
	const struct probe *probe;

	/* It is being unregistered. */
	if (unlikely(!kretprobe))
		return 1;
	probe = container_of(kretprobe, struct probe, kretprobe);
	if (unlikely(is_shared(probe)))
		kpmc_note_shared(probe->site);
	ticket->site = probe->site;
	ticket->mark = enter(ticket->site, kpmc_arch_probed_count(&kretprobe->kp),
			     kpmc_arch_caller(regs));
	return !ticket->mark;
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct ticket *ticket = (struct ticket *)instance->data;

	kpmc_call_leave(ticket->site, ticket->mark);
	return 0;
}

static struct probe *new_probe(struct kpmc_site *site)
{
	struct probe *probe = kzalloc(sizeof(*probe), GFP_KERNEL_ACCOUNT);

	if (!probe)
		return NULL;
	probe->site = site;
	probe->ftrace_site = &no_site;
	probe->kretprobe.entry_handler = on_entry;
	probe->kretprobe.handler = on_return;
	probe->kretprobe.data_size = sizeof(struct ticket);
	probe->kretprobe.maxactive = kpmc_site_max_active(site);
	return probe;
}

static void free_probe(struct probe *probe)
{
	if (probe->watches_switch)
		kpmc_kprobes_switch_put();
	if (probe->keeps_ftrace)
		kpmc_let_ftrace_off();
	kpmc_decoys_remove(probe->decoys);
	kfree(probe->kretprobe.kp.symbol_name);
	kfree(probe);
}

static int arm(struct probe *probe, const struct kpmc_target *target)
{
	struct kprobe *kprobe = &probe->kretprobe.kp;
	int err;

	err = register_kretprobe(&probe->kretprobe);
	if (err)
		return kpmc_kprobe_error(err);
	err = kpmc_kprobe_vet(kprobe, target);
	if (!err && kprobe_ftrace(kprobe)) {
		err = kpmc_keep_ftrace_on();
		probe->keeps_ftrace = !err;
	}
	if (!err) {
		kpmc_kprobes_switch_get();
		probe->watches_switch = true;
		probe->times_off = kpmc_kprobes_times_off();
		probe->ftrace_site = kpmc_arch_ftrace_site(kprobe) ?: &no_site;
		err = kpmc_kprobe_error(enable_kretprobe(&probe->kretprobe));
	}
	if (err)
		unregister_kretprobe(&probe->kretprobe);
	return err;
}

static int attach(struct kpmc_site *site, const struct kpmc_target *target)
{
	struct probe *probe = new_probe(site);
	bool rough = false;
	int err;

	if (!probe)
		return -ENOMEM;
	err = kpmc_kprobe_aim(&probe->kretprobe.kp, target) ?: arm(probe, target);
	if (err) {
		free_probe(probe);
		return err;
	}
	site->probe = probe;
	site->variant = kpmc_arch_variant(&probe->kretprobe.kp, &rough);
	if (rough)
		site->notes |= KPMC_NOTE_ROUGH;
	return 0;
}

static void detach(struct kpmc_site *sites, unsigned int nr_sites)
{
	struct kretprobe **all = kvcalloc(nr_sites, sizeof(*all), GFP_KERNEL | __GFP_NOWARN);
	struct kretprobe *one, **batch = all ?: &one;
	unsigned int nr = 0;

	/* One grace period for all of them, or without memory, one each. */
	kpmc_for_each_attached(site, sites, nr_sites, &kpmc_kretprobe_hook) {
		batch[nr++] = &((struct probe *)site->probe)->kretprobe;
		if (!all) {
			unregister_kretprobes(batch, nr);
			nr = 0;
		}
	}
	unregister_kretprobes(batch, nr);
	kvfree(all);

	kpmc_for_each_attached(site, sites, nr_sites, &kpmc_kretprobe_hook) {
		free_probe(site->probe);
		site->probe = NULL;
	}
}

static void inspect(struct kpmc_site *site)
{
	struct probe *probe = site->probe;
	struct kretprobe *kretprobe = &probe->kretprobe;
	struct kprobe *kprobe = &kretprobe->kp;
	/* First, since a module that goes meanwhile takes its probes away too. */
	bool disarmed = kpmc_arch_is_disarmed(kprobe);

	/* An empty pool, and a probe that was hit inside another's handler. */
	site->missed = (unsigned int)READ_ONCE(kretprobe->nmissed) + READ_ONCE(kprobe->nmissed);
	if (kprobe_gone(kprobe))
		site->notes |= KPMC_NOTE_GONE;
	else if (disarmed || probe->times_off != kpmc_kprobes_times_off())
		site->notes |= KPMC_NOTE_DISARMED;
}

/* Newer kernels give every CPU whole pages, with a ring that could hold all the instances. */
static size_t pool_bytes(unsigned int max_active)
{
	size_t instances = DIV_ROUND_UP(max_active, num_possible_cpus()) *
			   (sizeof(struct kretprobe_instance) + sizeof(struct ticket));
	size_t ring = roundup_pow_of_two(max_active) * sizeof(void *);

	return PAGE_ALIGN(instances + ring) * num_possible_cpus();
}

static int attach_specimen(struct kpmc_site *site)
{
	struct probe *probe = new_probe(site);
	int err;

	if (!probe)
		return -ENOMEM;
	probe->kretprobe.kp.addr = (kprobe_opcode_t *)kpmc_specimens[site->variant].function[true];
	err = register_kretprobe(&probe->kretprobe);
	if (err)
		free_probe(probe);
	else
		site->probe = probe;
	return err;
}

/* By index and not by a branch, so that both ways have the same instructions. */
static void __kpmc_calls_specimen call_specimen(const struct kpmc_site *site, bool hooked)
{
	kpmc_specimens[site->variant].function[hooked]();
}

static const void *address_of(const struct kpmc_site *site)
{
	return ((const struct probe *)site->probe)->kretprobe.kp.addr;
}

/* A new probe goes to the front of its chain. Those of others are not known. */
static unsigned int crowding(const struct kpmc_site *site, const struct kpmc_site *end)
{
	u32 chain = kpmc_kprobe_chain(address_of(site));
	unsigned int nr = 0;

	while (++site < end)
		nr += site->hook == &kpmc_kretprobe_hook &&
		      kpmc_kprobe_chain(address_of(site)) == chain;
	return nr;
}

static unsigned int crowd_specimen(struct kpmc_site *site)
{
	struct probe *probe = site->probe;

	probe->decoys = kpmc_decoys_place(address_of(site));
	return probe->decoys ? KPMC_NR_DECOYS : 0;
}

const struct kpmc_hook kpmc_kretprobe_hook = {
	.name = "kretprobe",
	.pairing = KPMC_PAIR_BY_HANDLE,
	.attach = attach,
	.detach = detach,
	.inspect = inspect,
	.pool_bytes = pool_bytes,
	.attach_specimen = attach_specimen,
	.call_specimen = call_specimen,
	.crowding = crowding,
	.crowd_specimen = crowd_specimen,
};
