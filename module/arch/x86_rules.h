/* SPDX-License-Identifier: GPL-2.0-only */
/* What x86.h decides from numbers alone, apart so that any CPU can test it. */
#ifndef KPMC_ARCH_X86_RULES_H
#define KPMC_ARCH_X86_RULES_H

#include <linux/bitfield.h>
#include <linux/bits.h>
#include <linux/types.h>

#define KPMC_AMD_MASK		GENMASK_ULL(47, 0)

#define KPMC_CPUID_VERSION	GENMASK(7, 0)
#define KPMC_CPUID_WIDTH	GENMASK(23, 16)
#define KPMC_INTEL_EVENT	GENMASK_ULL(7, 0)
#define KPMC_INTEL_UMASK	GENMASK_ULL(15, 8)
#define KPMC_INTEL_IN_TX_CP	BIT_ULL(33)

/* @eax is from CPUID leaf 0xa. Returns 0 where rdpmc will not do. */
static inline u64 kpmc_intel_mask(u32 eax, u64 raw_config)
{
	unsigned int width = FIELD_GET(KPMC_CPUID_WIDTH, eax);

	/* Version 1 parts misreport their width. */
	if (FIELD_GET(KPMC_CPUID_VERSION, eax) < 2 || width < 32 || width > 64)
		return 0;
	/* A transaction's abort rolls such a counter back. */
	if (raw_config & KPMC_INTEL_IN_TX_CP)
		return 0;
	return GENMASK_ULL(width - 1, 0);
}

/* Reading slots or a metric makes the driver reset several registers. */
static inline bool kpmc_intel_is_topdown(u64 raw_config)
{
	u64 umask = FIELD_GET(KPMC_INTEL_UMASK, raw_config);

	return !(raw_config & KPMC_INTEL_EVENT) && (umask == 0x04 || umask >= 0x80);
}

#endif
