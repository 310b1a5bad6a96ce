// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdbool.h>

#include "calibration.h"
#include "cpus.h"
#include "error.h"
#include "events/pmu.h"
#include "util/place.h"

#define ROUNDS 80

/* In assembly, so that no compiler flag changes their length, or hides the return. */
#if defined(__aarch64__)
#define LANDING	"hint #34\n"	/* bti c */
#define STEPPED	"mov x9, x9\n"
#define JUMP	"b 1f\n1:\n"
#define CALL	"stp x29, x30, [sp, #-16]!\nblr x0\nldp x29, x30, [sp], #16\n"
#elif defined(__x86_64__)
#define LANDING	"endbr64\n"
#define STEPPED	"mov %eax, %eax\n"
#define JUMP	"jmp 1f\n1:\n"
#define CALL	"push %rax\ncall *%rdi\npop %rax\n"
#else
#error "libupmc supports arm64 and x86-64"
#endif

#define LABEL(name) ".globl " #name "\n.hidden " #name "\n" #name ":\n"
#define STUB(name, body)							\
	asm(".pushsection .text\n.p2align 4\n.type " #name ", %function\n"	\
	    LABEL(name) LANDING body "ret\n.size " #name ", . - " #name "\n.popsection")

STUB(upmc_stub_unprobed, STEPPED);
STUB(upmc_stub_stepped, LABEL(upmc_stub_step) STEPPED);
STUB(upmc_stub_emulated, LABEL(upmc_stub_jump) JUMP);
STUB(upmc_stub_outer, CALL LABEL(upmc_stub_return));

static void call_stubs(void)
{
	for (int i = 0; i < ROUNDS; i++) {
		upmc_stub_outer(upmc_stub_unprobed);
		upmc_stub_outer(upmc_stub_stepped);
		upmc_stub_outer(upmc_stub_emulated);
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

void upmc_call_stubs(void)
{
	cpu_set_t own[UPMC_MAX_CPUS / CPU_SETSIZE];
	struct upmc_pmus pmus = {};

	call_stubs();
	if (!upmc_pmus_load(&pmus) && pmus.nr_cores > 1 &&
	    !sched_getaffinity(0, sizeof(own), own)) {
		upmc_for_each_pmu(&pmus, pmu)
			if (pmu->is_core && pmu->cpus && move_to(pmu->cpus))
				call_stubs();
		sched_setaffinity(0, sizeof(own), own);
	}
	upmc_pmus_free(&pmus);
}

int upmc_open_stubs(struct kpmc_ioc_profile_open *arg)
{
	struct upmc_place outer = upmc_place_of(upmc_stub_outer);

	if (!outer.path)
		return upmc_fail(ENOENT, "cannot calibrate uprobes: libupmc is in no loaded file");
	arg->specimen_fd = open(outer.path, O_RDONLY | O_CLOEXEC);
	if (arg->specimen_fd < 0)
		return upmc_fail(errno, "cannot calibrate uprobes: cannot open %s: %m", outer.path);
	arg->specimen_outer = outer.offset;
	arg->specimen_return = upmc_place_of(upmc_stub_return).offset;
	arg->specimen_leaf = upmc_place_of(upmc_stub_step).offset;
	arg->specimen_jump = upmc_place_of(upmc_stub_jump).offset;
	return 0;
}
