// SPDX-License-Identifier: GPL-2.0-only
/* Empty functions, with and without a call site for ftrace. */
#include "probes.h"

/* The comment keeps the compiler from merging them. */
#define EMPTY_FUNCTION(name)		\
	void name(void)			\
	{				\
		asm("# " #name);	\
	}

static noinline EMPTY_FUNCTION(kpmc_ftrace_specimen)
static noinline EMPTY_FUNCTION(kpmc_ftrace_twin)
static noinline notrace EMPTY_FUNCTION(kpmc_trap_specimen)
static noinline notrace EMPTY_FUNCTION(kpmc_trap_twin)

const struct kpmc_specimen kpmc_specimens[] = {
	[KPMC_VARIANT_FTRACE] = { { kpmc_ftrace_twin, kpmc_ftrace_specimen } },
	[KPMC_VARIANT_TRAP] = { { kpmc_trap_twin, kpmc_trap_specimen } },
};
