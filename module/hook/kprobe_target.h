/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finding a kernel function, and refusing those that are unsafe to probe. A module's only
 * way to look up a symbol is to register a kprobe on it.
 */
#ifndef KPMC_HOOK_KPROBE_TARGET_H
#define KPMC_HOOK_KPROBE_TARGET_H

#include <linux/kprobes.h>
#include <uapi/linux/kpmc_profile.h>

/* Fills in @kprobe, disabled. The caller frees its symbol_name, even after a failure. */
int kpmc_kprobe_set_target(struct kprobe *kprobe, const struct kpmc_target *target);
/* Call this once @kprobe is registered, since only then is a name's address known. */
int kpmc_kprobe_check_target(const struct kprobe *kprobe, const struct kpmc_target *target);

/* Turns the result of registering or enabling a kprobe into one of a target's errors. */
static inline int kpmc_kprobe_error(int err)
{
	return !err || err == -ENOMEM || err == -ENOENT ? err : -ENOEXEC;
}

#endif
