// SPDX-License-Identifier: GPL-2.0-only
/* Empty functions, with and without a call site for ftrace. */
#include "probes.h"

/*
 * Each has its own asm(), so the compiler cannot merge them. They are aligned alike, because
 * the mitigation of ITS gives a return a thunk or none by its place in the cache line.
 */
#define EMPTY_FUNCTION(name)		\
	void __aligned(64) name(void)	\
	{				\
		asm("# " #name);	\
	}

static noinline EMPTY_FUNCTION(kpmc_ftrace_stub)
static noinline EMPTY_FUNCTION(kpmc_ftrace_twin)
static noinline notrace EMPTY_FUNCTION(kpmc_trap_stub)
static noinline notrace EMPTY_FUNCTION(kpmc_trap_twin)

const struct kpmc_stub kpmc_stubs[] = {
	[KPMC_VARIANT_FTRACE] = { { kpmc_ftrace_twin, kpmc_ftrace_stub }, kpmc_ftrace_stub },
	[KPMC_VARIANT_TRAP] = { { kpmc_trap_twin, kpmc_trap_stub }, kpmc_trap_stub },
};
