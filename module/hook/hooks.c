// SPDX-License-Identifier: GPL-2.0-only
#include "hooks.h"

const struct kpmc_hook *const kpmc_hooks[] = {
#ifdef CONFIG_KRETPROBES
	[KPMC_TARGET_KERNEL] = &kpmc_kretprobe_hook,
#endif
#ifdef CONFIG_UPROBES
	[KPMC_TARGET_USER] = &kpmc_uprobe_hook,
#endif
/* A span's probe takes any tracepoint's arguments, which CFI would not let pass. */
#if defined(CONFIG_TRACEPOINTS) && !defined(CONFIG_CFI_CLANG)
	[KPMC_TARGET_SPAN] = &kpmc_span_hook,
#endif
	[KPMC_TARGET_REGION] = &kpmc_region_hook,
};
