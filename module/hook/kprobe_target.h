/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding a kernel function, and refusing it. A module's only way to look one up is a kprobe. */
#ifndef KPMC_HOOK_KPROBE_TARGET_H
#define KPMC_HOOK_KPROBE_TARGET_H

#include <linux/kprobes.h>
#include <uapi/linux/kpmc_profile.h>

/* Readies @kprobe to be registered, disabled. Free its symbol_name in any case. */
int kpmc_kprobe_aim(struct kprobe *kprobe, const struct kpmc_target *target);
/* Only registering tells where a name leads, so this comes after. */
int kpmc_kprobe_vet(const struct kprobe *kprobe, const struct kpmc_target *target);

/* From the result of registering or enabling to a target's. */
static inline int kpmc_kprobe_error(int err)
{
	return !err || err == -ENOMEM || err == -ENOENT ? err : -ENOEXEC;
}

#endif
