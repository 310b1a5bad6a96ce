// SPDX-License-Identifier: GPL-2.0-only
/* Kernel functions, through kretprobes. */
#include <linux/kallsyms.h>
#include <linux/kprobes.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "arch/probes.h"
#include "common/unsafe.h"
#include "decoys.h"
#include "hooks.h"

struct probe {
	struct kretprobe kretprobe;
	struct kpmc_site *site;
	char *symbol;			/* if it is found by name */
	struct kpmc_decoys *decoys;
};

/* What an instance carries from the entry to the return. */
struct ticket {
	struct kpmc_site *site;
	u64 mark;
};

static int on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *kretprobe = get_kretprobe(instance);
	struct ticket *ticket = (struct ticket *)instance->data;

	/* It is being unregistered. */
	if (unlikely(!kretprobe))
		return 1;
	ticket->site = container_of(kretprobe, struct probe, kretprobe)->site;
	ticket->mark = kpmc_call_enter(ticket->site,
				       kpmc_level(kpmc_arch_probed_count(&kretprobe->kp)), 0,
				       (struct kpmc_caller){ .address = kpmc_arch_caller(regs) });
	return !ticket->mark;
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct ticket *ticket = (struct ticket *)instance->data;

	return kpmc_call_leave(ticket->site, ticket->mark);
}

static struct probe *new_probe(struct kpmc_site *site)
{
	struct probe *probe = kzalloc(sizeof(*probe), GFP_KERNEL_ACCOUNT);

	if (!probe)
		return NULL;
	probe->site = site;
	probe->kretprobe.entry_handler = on_entry;
	probe->kretprobe.handler = on_return;
	probe->kretprobe.data_size = sizeof(struct ticket);
	probe->kretprobe.maxactive = kpmc_site_max_active(site);
	return probe;
}

static void free_probe(struct probe *probe)
{
	kpmc_decoys_remove(probe->decoys);
	kfree(probe->symbol);
	kfree(probe);
}

/* Debugging checks put library functions into the way of every trap too. */
static bool may_be_notrace(const char *name, const char *module)
{
	if (IS_ENABLED(CONFIG_LOCKDEP) || IS_ENABLED(CONFIG_KASAN) || IS_ENABLED(CONFIG_KCSAN))
		return *module;
	return *module || kpmc_is_library_function(name);
}

/* The caller's name may be an alias, or its address that of something else by now. */
static int check_address(const void *address, bool is_notrace)
{
	char *name = kmalloc(KSYM_SYMBOL_LEN, GFP_KERNEL), *module;
	int err;

	if (!name)
		return -ENOMEM;
	/* "name", or "name [module]". */
	sprint_symbol_no_offset(name, (unsigned long)address);
	module = strchrnul(name, ' ');
	if (*module) {
		*module = '\0';
		module += strlen(" [");
		*strchrnul(module, ']') = '\0';
	}
	err = kpmc_why_unsafe(name, module) ? -EDEADLK : 0;
	if (!err && is_notrace && !may_be_notrace(name, module))
		err = -ENOEXEC;
	kfree(name);
	return err;
}

/* Disabled at first, because only registering tells where a name leads. */
static int arm(struct probe *probe)
{
	struct kprobe *kprobe = &probe->kretprobe.kp;
	int err;

	kprobe->flags = KPROBE_FLAG_DISABLED;
	err = register_kretprobe(&probe->kretprobe);
	if (err)
		return err == -ENOMEM || err == -ENOENT ? err : -ENOEXEC;
	err = check_address(kprobe->addr, kpmc_arch_is_notrace(kprobe));
	if (!err && enable_kretprobe(&probe->kretprobe))
		err = -ENOEXEC;
	if (err)
		unregister_kretprobe(&probe->kretprobe);
	return err;
}

static int aim(struct probe *probe, const struct kpmc_target *target)
{
	void *address = (void *)(unsigned long)target->address;

	if (kpmc_why_unsafe(target->name, target->place))
		return -EDEADLK;
	if (address) {
		probe->kretprobe.kp.addr = address;
		/* Refusing it once it is registered would cost a grace period. */
		return kpmc_arch_looks_notrace(address) ? check_address(address, true) : 0;
	}
	probe->symbol = kasprintf(GFP_KERNEL_ACCOUNT, "%s%s%s", target->place,
				  target->place[0] ? ":" : "", target->name);
	probe->kretprobe.kp.symbol_name = probe->symbol;
	return probe->symbol ? 0 : -ENOMEM;
}

static int attach(struct kpmc_site *site, const struct kpmc_target *target)
{
	struct probe *probe = new_probe(site);
	bool rough = false;
	int err;

	if (!probe)
		return -ENOMEM;
	err = aim(probe, target) ?: arm(probe);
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
	struct kretprobe *kretprobe = &((struct probe *)site->probe)->kretprobe;
	struct kprobe *kprobe = &kretprobe->kp;

	/* An empty pool, and a probe that was hit inside another's handler. */
	site->missed = (unsigned int)READ_ONCE(kretprobe->nmissed) + READ_ONCE(kprobe->nmissed);
	if (kprobe_gone(kprobe))
		site->notes |= KPMC_NOTE_GONE;
	/* Alone, it is on no list, or is the only one on its list. */
	if (READ_ONCE(kprobe->list.next) != READ_ONCE(kprobe->list.prev))
		site->notes |= KPMC_NOTE_SHARED;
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
static void __nocfi call_specimen(const struct kpmc_site *site, bool hooked)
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
