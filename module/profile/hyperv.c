// SPDX-License-Identifier: GPL-2.0-only
/*
 * Hyper-V delivers its timer and its devices' interrupts by vectors that have no
 * tracepoint, so kretprobes on their handlers stand in. Where one cannot be placed
 * or is missed, the interrupt stays in the call's cost, and kpmc_was_interrupted()
 * still marks the call as disturbed.
 */
#include <linux/kprobes.h>
#include <linux/slab.h>
#include <asm/hypervisor.h>

#include "hyperv.h"
#include "lib/worker.h"
#include "profile/call/context.h"
#include "profile/call/ftrace_pin.h"

static const char *const handlers[] = { "__sysvec_hyperv_stimer0", "__sysvec_hyperv_callback" };

struct vector {
	struct kretprobe kretprobe;
	struct kpmc_profile *profile;
};

struct kpmc_hyperv {
	struct vector vectors[ARRAY_SIZE(handlers)];
	struct kretprobe *registered[ARRAY_SIZE(handlers)];
	unsigned int nr_registered;
};

static int on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *kretprobe = get_kretprobe(instance);
	struct kpmc_profile **profile = (struct kpmc_profile **)instance->data;

	/* It is being unregistered. */
	if (unlikely(!kretprobe))
		return 1;
	*profile = container_of(kretprobe, struct vector, kretprobe)->profile;
	kpmc_interrupt_begins(*profile);
	return 0;
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	kpmc_interrupt_ends(*(struct kpmc_profile **)instance->data);
	return 0;
}

void kpmc_hyperv_listen(struct kpmc_profile *profile)
{
	struct kpmc_hyperv *hyperv;

	if (!hypervisor_is_type(X86_HYPER_MS_HYPERV))
		return;
	hyperv = kzalloc(sizeof(*hyperv), GFP_KERNEL_ACCOUNT);
	if (!hyperv || kpmc_keep_ftrace_on()) {
		kfree(hyperv);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(handlers); i++) {
		struct vector *vector = &hyperv->vectors[i];

		vector->profile = profile;
		vector->kretprobe.kp.symbol_name = handlers[i];
		vector->kretprobe.entry_handler = on_entry;
		vector->kretprobe.handler = on_return;
		vector->kretprobe.data_size = sizeof(profile);
		/* These handlers run with interrupts off, so they never nest. */
		vector->kretprobe.maxactive = num_possible_cpus();
		if (!register_kretprobe(&vector->kretprobe))
			hyperv->registered[hyperv->nr_registered++] = &vector->kretprobe;
	}
	profile->hyperv = hyperv;
}

static int unregister_vectors(void *data)
{
	struct kpmc_hyperv *hyperv = data;

	unregister_kretprobes(hyperv->registered, hyperv->nr_registered);
	return 0;
}

void kpmc_hyperv_unlisten(struct kpmc_profile *profile)
{
	if (!profile->hyperv)
		return;
	kpmc_in_worker(unregister_vectors, profile->hyperv);
	kpmc_let_ftrace_off();
	kfree(profile->hyperv);
	profile->hyperv = NULL;
}
