// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "known.h"
#include "lib/text.h"
#include "util/place.h"

#ifdef __aarch64__
#define LANDING_PAD	"hint #34\n"	/* bti c */
#define LOOP		"mov x9, #999\n1: subs x9, x9, #1\nb.ne 1b\nnop\n"
#else
#define LANDING_PAD	"endbr64\n"
#define LOOP		"mov $999, %eax\n1: dec %eax\njnz 1b\nnop\n"
#endif
_Static_assert(KPMC_TEST_INSTRUCTIONS == 2 * 999 + 2, "the loop has the kernel's length");

/* In assembly, so that no compiler flag changes its length. */
#define ASM_FUNCTION(name, body)							\
	asm(".pushsection .text; .p2align 4; .globl " #name "; .hidden " #name "\n"	\
	    ".type " #name ", %function\n" #name ": " LANDING_PAD body "ret\n"		\
	    ".size " #name ", . - " #name "; .popsection")

ASM_FUNCTION(pmcctl_test_empty, "");
ASM_FUNCTION(pmcctl_test_loop_alone, LOOP);
ASM_FUNCTION(pmcctl_test_loop_nested, LOOP);
ASM_FUNCTION(pmcctl_test_loop_unprobed, LOOP);

typedef void leaf_t(void);

/* As large as a page can be. */
static char page[65536] __attribute__((aligned(65536)));
static struct upmc_device *interrupter;

static void take_faults(void)
{
	for (int i = 0; i < KPMC_TEST_FAULTS; i++) {
		madvise(page, sizeof(page), MADV_DONTNEED);
		*(volatile char *)page = 1;
	}
}

static void call_thrice(leaf_t *leaf)
{
	for (int i = 0; i < KPMC_TEST_CALLEES; i++)
		leaf();
}

static int call_in_kernel(const struct known *known, enum kpmc_scene scene, unsigned int times)
{
	const struct kpmc_ioc_self_test arg = {
		.size = sizeof(arg),
		.flags = known->faults ? KPMC_SELF_TEST_FAULTS : 0,
		.scene = scene,
		.times = times,
	};

	return upmc_device_self_test(known->device, &arg);
}

static void call_interrupted(leaf_t *leaf)
{
	leaf();
	call_in_kernel(&(struct known){ .device = interrupter }, KPMC_SCENE_INTERRUPTED, 1);
}

/* The asm differs in each, so the compiler can neither merge two of them nor make a tail call. */
#define FUNCTION(name, parameter, work)			\
	static void name(parameter)			\
	{						\
		work;					\
		asm volatile("/* " #name " */");	\
	}

FUNCTION(faults_alone, void, take_faults())
FUNCTION(faults_nested, void, take_faults())
FUNCTION(caller, leaf_t *leaf, call_thrice(leaf))
FUNCTION(reference, leaf_t *leaf, call_thrice(leaf))
FUNCTION(interrupted, leaf_t *leaf, call_interrupted(leaf))

/* Called through volatile pointers, a function is neither inlined nor cloned. */
static leaf_t *const volatile leaves[][2] = {
	[EMPTY] = { pmcctl_test_empty, pmcctl_test_empty },
	[ALONE] = { pmcctl_test_loop_alone, faults_alone },
	[NESTED] = { pmcctl_test_loop_nested, faults_nested },
};

static void (*const volatile callers[])(leaf_t *leaf) = {
	[CALLER] = caller,
	[REFERENCE] = reference,
	[INTERRUPTED] = interrupted,
};

int call_known(const struct known *known, enum kpmc_scene scene, unsigned int times)
{
	leaf_t *unprobed = known->faults ? take_faults : pmcctl_test_loop_unprobed;

	if (known->in_kernel)
		return call_in_kernel(known, scene, times);
	interrupter = known->device;
	while (times--) {
		if (scene == KPMC_SCENE_NESTED) {
			callers[CALLER](leaves[NESTED][known->faults]);
			callers[REFERENCE](unprobed);
		} else if (scene == KPMC_SCENE_INTERRUPTED) {
			callers[INTERRUPTED](unprobed);
		} else {
			leaves[scene == KPMC_SCENE_ALONE ? ALONE : EMPTY][known->faults]();
		}
	}
	return 0;
}

static void describe(const struct known *known, enum role role, struct kpmc_target *target)
{
	static const char *const names[NR_ROLES] = {
		"empty", "alone", "nested", "caller", "reference", "interrupted",
	};
	const char *family = known->faults ? "faults_" : "loop_";

	snprintf(target->name, sizeof(target->name), "%s_test_%s%s",
		 known->in_kernel ? "kpmc" : "pmcctl",
		 role == ALONE || role == NESTED ? family : "", names[role]);
	if (known->in_kernel)
		return;
	target->kind = KPMC_TARGET_USER;
	target->address = upmc_place_of(role < CALLER ? (void *)leaves[role][known->faults] :
							(void *)callers[role]).offset;
	snprintf(target->place, sizeof(target->place), "pmcctl");
}

struct upmc_profile *profile_known(const struct known *known, const char *event,
				   unsigned int flags)
{
	struct kpmc_target *targets = xcalloc(NR_ROLES, sizeof(*targets));
	int fd = known->in_kernel ? -1 : open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
	struct upmc_profile *profile;

	for (enum role role = 0; role < NR_ROLES; role++) {
		describe(known, role, &targets[role]);
		targets[role].flags = flags;
		targets[role].fd = fd;
	}
	profile = upmc_profile_open(known->device, event, targets, NR_ROLES, sizeof(*targets),
				    NULL);
	if (profile && upmc_profile_start(profile)) {
		upmc_profile_close(profile);
		profile = NULL;
	}
	if (fd >= 0)
		close(fd);
	free(targets);
	return profile;
}
