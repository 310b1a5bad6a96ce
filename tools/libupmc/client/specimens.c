// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdbool.h>

#include "error.h"
#include "specimens.h"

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

void upmc_call_specimens(void)
{
	/* The module passes over every second call of the leaf. */
	for (int i = 0; i < ROUNDS; i++) {
		outer(upmc_specimen_twin);
		outer(upmc_specimen_leaf);
		outer(upmc_specimen_leaf);
	}
}

struct place {
	uintptr_t address;
	const char *path;
	uint64_t offset;
};

static int find_place(struct dl_phdr_info *object, size_t size, void *data)
{
	struct place *place = data;

	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];
		uintptr_t into = place->address - object->dlpi_addr - segment->p_vaddr;

		if (segment->p_type == PT_LOAD && into < segment->p_filesz) {
			place->path = object->dlpi_name[0] ? object->dlpi_name : "/proc/self/exe";
			place->offset = segment->p_offset + into;
			return true;
		}
	}
	return false;
}

int upmc_open_specimens(struct kpmc_ioc_profile_open *arg)
{
	struct place leaf = { .address = (uintptr_t)upmc_specimen_leaf };
	struct place caller = { .address = (uintptr_t)outer };

	if (!dl_iterate_phdr(find_place, &leaf) || !dl_iterate_phdr(find_place, &caller))
		return upmc_fail(ENOENT, "cannot calibrate uprobes: libupmc is in no loaded file");
	arg->specimen_fd = open(leaf.path, O_RDONLY | O_CLOEXEC);
	if (arg->specimen_fd < 0)
		return upmc_fail(errno, "cannot calibrate uprobes: cannot open %s: %m", leaf.path);
	arg->specimen_leaf = leaf.offset;
	arg->specimen_outer = caller.offset;
	return 0;
}
