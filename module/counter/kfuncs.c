// SPDX-License-Identifier: GPL-2.0-only
/*
 * kpmc_read() for BPF programs. A program holds a handle and no reference, so it never keeps a
 * set open. It may be sleepable or in an NMI, so these are RCU readers by turning interrupts off.
 */
#include <linux/module.h>

#include "compat/kfunc.h"
#include "kfuncs.h"
#include "read_atomic.h"
#include "registry.h"

__bpf_kfunc s64 bpf_kpmc_find(const char *name, u32 name__sz)
{
	unsigned long flags;
	s64 handle;

	if (strnlen(name, name__sz) == name__sz)
		return -EINVAL;
	raw_local_irq_save(flags);
	/* A name in a map may lose its NUL meanwhile. */
	handle = kpmc_handle_by_name(name, name__sz);
	raw_local_irq_restore(flags);
	return handle;
}

/* This is apart so that the fast path needs no stack frame. */
static noinline __noclone s64 read_slow(s64 handle, u32 index, unsigned long flags)
{
	struct kpmc_set *set = kpmc_set_by_handle(handle);
	u64 value;
	int err = set ? kpmc_read(set, index, &value) : -ENOENT;

	raw_local_irq_restore(flags);
	return err ?: value;
}

__bpf_kfunc s64 bpf_kpmc_read(s64 handle, u32 index)
{
	const struct kpmc_slot *slot;
	struct kpmc_set *set;
	unsigned long flags;
	u64 value;

	raw_local_irq_save(flags);
	set = kpmc_set_by_handle(handle);
	if (unlikely(!set || index >= set->nr_events))
		return read_slow(handle, index, flags);
	slot = raw_cpu_ptr(set->slots) + index;
	if (unlikely(!kpmc_read_fast(slot, kpmc_slot_event(slot), &value)))
		return read_slow(handle, index, flags);
	raw_local_irq_restore(flags);
	return value;
}

BTF_KFUNCS_START(kpmc_kfunc_ids)
BTF_ID_FLAGS(func, bpf_kpmc_find)
BTF_ID_FLAGS(func, bpf_kpmc_read)
BTF_KFUNCS_END(kpmc_kfunc_ids)

static const struct btf_kfunc_id_set kfuncs = { .owner = THIS_MODULE, .set = &kpmc_kfunc_ids };

/* Only types of program that need CAP_PERFMON get them, since counters show others' work. */
void __init kpmc_kfuncs_init(void)
{
	int err;

	/* kbuild fills the set in when it adds BTF, which it skips if the headers lack vmlinux. */
	if (!kpmc_kfunc_ids.cnt)
		return;
	/* Older kernels refuse this. It comes first because a refusal drops all earlier sets. */
	register_btf_kfunc_id_set(BPF_PROG_TYPE_KPROBE, &kfuncs);
	err = register_btf_kfunc_id_set(BPF_PROG_TYPE_TRACING, &kfuncs);
	if (err)
		pr_notice("BPF programs cannot read counters: %pe\n", ERR_PTR(err));
}
