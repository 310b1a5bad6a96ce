// SPDX-License-Identifier: LGPL-2.1-or-later
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "error.h"
#include "libraries.h"

struct upmc_libraries upmc_lib;

static const char *missing;

#define FIND(library, function) (upmc_lib.function = dlsym(library, #function))

static bool load_elfutils(void)
{
	void *dw = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);

	return dw && FIND(dw, elf_version) && FIND(dw, elf_begin) &&
	       FIND(dw, elf_end) && FIND(dw, elf_nextscn) &&
	       FIND(dw, elf_getscn) && FIND(dw, elf_getdata) &&
	       FIND(dw, elf_getident) && FIND(dw, elf_getshdrstrndx) &&
	       FIND(dw, elf_strptr) && FIND(dw, gelf_getehdr) &&
	       FIND(dw, gelf_getphdr) && FIND(dw, gelf_getshdr) &&
	       FIND(dw, gelf_getsym) && FIND(dw, gelf_getrela) &&
	       FIND(dw, dwarf_next_cfi) && FIND(dw, dwarf_getcfi_elf) &&
	       FIND(dw, dwarf_cfi_end) && FIND(dw, dwarf_cfi_addrframe) &&
	       FIND(dw, dwarf_frame_cfa) &&
	       upmc_lib.elf_version(EV_CURRENT) != EV_NONE;
}

#ifdef UPMC_HAS_ZYDIS
/* Its structs change with the minor version, and so does its name. */
static bool load_zydis(void)
{
	void *library;
	char name[32];

	snprintf(name, sizeof(name), "libZydis.so.%u.%u", ZYDIS_VERSION_MAJOR(ZYDIS_VERSION),
		 ZYDIS_VERSION_MINOR(ZYDIS_VERSION));
	library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
	return library && FIND(library, ZydisDecoderInit) && FIND(library, ZydisDecoderDecodeFull);
}
#endif

static void load(void)
{
	if (!load_elfutils())
		missing = "libdw: install libdw1, or elfutils' libraries";
#ifdef UPMC_HAS_ZYDIS
	else if (!load_zydis())
		missing = "the disassembler Zydis: install the libzydis that pmc was built with";
#elif defined(__x86_64__)
	else
		missing = "the disassembler Zydis: build pmc without NO_ZYDIS";
#endif
}

int upmc_load_code_libraries(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return missing ? upmc_fail(ENOPKG, "profiling a user function needs %s", missing) : 0;
}
