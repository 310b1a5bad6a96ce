// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdbool.h>

#include "cpus.h"
#include "error.h"
#include "events/pmu.h"
#include "specimens.h"
#include "util/place.h"

#define ROUNDS 80

/* In assembly, so that no compiler flag changes what "empty" costs. */
#if defined(__aarch64__)
#define EMPTY_BODY "hint #34; ret"	/* bti c */
#elif defined(__x86_64__)
#define EMPTY_BODY "endbr64; ret"
#else
#error "libupmc supports arm64 and x86-64"
#endif

#define EMPTY_FUNCTION(name)							\
	asm(".pushsection .text; .p2align 4; .globl " #name "; .hidden " #name "\n"	\
	    ".type " #name ", %function\n" #name ": " EMPTY_BODY "\n"			\
	    ".size " #name ", . - " #name "; .popsection")

EMPTY_FUNCTION(upmc_specimen_leaf);
EMPTY_FUNCTION(upmc_specimen_twin);

static void call_once(void (*function)(void))
{
	function();
	/* A tail call would return for both at once. */
	asm volatile("");
}

/* Through this, the compiler can neither inline it nor make a copy. */
static void (*volatile const outer)(void (*function)(void)) = call_once;

static void call_specimens(void)
{
	/* The module passes over every second call of the leaf. */
	for (int i = 0; i < ROUNDS; i++) {
		outer(upmc_specimen_twin);
		outer(upmc_specimen_leaf);
		outer(upmc_specimen_leaf);
	}
}

/* Returns false if this thread may run on none of @list. */
static bool move_to(const char *list)
{
	cpu_set_t mask[UPMC_MAX_CPUS / CPU_SETSIZE] = {};

	upmc_for_each_cpu(cpu, list)
		CPU_SET_S(cpu, sizeof(mask), mask);
	return !sched_setaffinity(0, sizeof(mask), mask);
}

void upmc_call_specimens(void)
{
	cpu_set_t own[UPMC_MAX_CPUS / CPU_SETSIZE];
	struct upmc_pmus pmus = {};

	call_specimens();
	if (!upmc_pmus_load(&pmus) && pmus.nr_cores > 1 && !sched_getaffinity(0, sizeof(own), own)) {
		upmc_for_each_pmu(&pmus, pmu)
			if (pmu->is_core && pmu->cpus && move_to(pmu->cpus))
				call_specimens();
		sched_setaffinity(0, sizeof(own), own);
	}
	upmc_pmus_free(&pmus);
}

int upmc_open_specimens(struct kpmc_ioc_profile_open *arg)
{
	struct upmc_place leaf = upmc_place_of(upmc_specimen_leaf), caller = upmc_place_of(outer);

	if (!leaf.path || !caller.path)
		return upmc_fail(ENOENT, "cannot calibrate uprobes: libupmc is in no loaded file");
	arg->specimen_fd = open(leaf.path, O_RDONLY | O_CLOEXEC);
	if (arg->specimen_fd < 0)
		return upmc_fail(errno, "cannot calibrate uprobes: cannot open %s: %m", leaf.path);
	arg->specimen_leaf = leaf.offset;
	arg->specimen_outer = caller.offset;
	return 0;
}
