/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_PROFILE_HYPERV_H
#define KPMC_PROFILE_HYPERV_H

struct kpmc_profile;

/* These may sleep, and do nothing outside a Hyper-V guest. */
#if defined(CONFIG_X86) && defined(CONFIG_HYPERVISOR_GUEST) && defined(CONFIG_KPROBES_ON_FTRACE)
void kpmc_hyperv_listen(struct kpmc_profile *profile);
void kpmc_hyperv_unlisten(struct kpmc_profile *profile);
#else
static inline void kpmc_hyperv_listen(struct kpmc_profile *profile)
{
}

static inline void kpmc_hyperv_unlisten(struct kpmc_profile *profile)
{
}
#endif

#endif
