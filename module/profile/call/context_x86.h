/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_PROFILE_CALL_CONTEXT_X86_H
#define KPMC_PROFILE_CALL_CONTEXT_X86_H

struct kpmc_profile;

#ifdef CONFIG_X86
/* These may sleep. The second waits for the handlers. */
void kpmc_x86_hooks_register(struct kpmc_profile *profile);
void kpmc_x86_hooks_unregister(struct kpmc_profile *profile);
#else
static inline void kpmc_x86_hooks_register(struct kpmc_profile *profile)
{
}

static inline void kpmc_x86_hooks_unregister(struct kpmc_profile *profile)
{
}
#endif

#endif
