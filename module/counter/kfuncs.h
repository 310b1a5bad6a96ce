/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COUNTER_KFUNCS_H
#define KPMC_COUNTER_KFUNCS_H

#include <linux/types.h>

#ifdef CONFIG_DEBUG_INFO_BTF_MODULES
/* Only BPF programs call these two. docs/bpf.md describes them. */
s64 bpf_kpmc_find(const char *name, u32 name__sz);
s64 bpf_kpmc_read(s64 handle, u32 index);

/* Nothing undoes this: the kfuncs go with the module's BTF, and a program pins the module. */
void kpmc_kfuncs_init(void);
#else
static inline void kpmc_kfuncs_init(void)
{
}
#endif

#endif
