/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_HOOK_HOOKS_H
#define KPMC_HOOK_HOOKS_H

#include "profile/hook.h"

/* By kind of target. NULL where the kernel lacks what the hook needs. */
extern const struct kpmc_hook *const kpmc_hooks[];

extern const struct kpmc_hook kpmc_kretprobe_hook;
extern const struct kpmc_hook kpmc_uprobe_hook;
extern const struct kpmc_hook kpmc_span_hook;
extern const struct kpmc_hook kpmc_region_hook;

#endif
