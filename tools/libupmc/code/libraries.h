/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * elfutils and Zydis. They are loaded only for a profile of user functions, so that a
 * program that counts its own events needs neither.
 */
#ifndef UPMC_CODE_LIBRARIES_H
#define UPMC_CODE_LIBRARIES_H

#include <elfutils/libdw.h>
#include <gelf.h>
#include <stdbool.h>

#if defined(__x86_64__) && !defined(NO_ZYDIS)
#include <Zydis/Zydis.h>
#define UPMC_HAS_ZYDIS
#endif

struct upmc_libraries {
	typeof(elf_version) *elf_version;
	typeof(elf_begin) *elf_begin;
	typeof(elf_end) *elf_end;
	typeof(elf_nextscn) *elf_nextscn;
	typeof(elf_getscn) *elf_getscn;
	typeof(elf_getdata) *elf_getdata;
	typeof(elf_getident) *elf_getident;
	typeof(elf_getshdrstrndx) *elf_getshdrstrndx;
	typeof(elf_strptr) *elf_strptr;
	typeof(gelf_getehdr) *gelf_getehdr;
	typeof(gelf_getphdr) *gelf_getphdr;
	typeof(gelf_getshdr) *gelf_getshdr;
	typeof(gelf_getsym) *gelf_getsym;
	typeof(gelf_getrela) *gelf_getrela;
	typeof(dwarf_next_cfi) *dwarf_next_cfi;
	typeof(dwarf_getcfi_elf) *dwarf_getcfi_elf;
	typeof(dwarf_cfi_end) *dwarf_cfi_end;
	typeof(dwarf_cfi_addrframe) *dwarf_cfi_addrframe;
	typeof(dwarf_frame_cfa) *dwarf_frame_cfa;
#ifdef UPMC_HAS_ZYDIS
	typeof(ZydisDecoderInit) *ZydisDecoderInit;
	typeof(ZydisDecoderDecodeFull) *ZydisDecoderDecodeFull;
#endif
};

/* Constant once loaded. */
extern struct upmc_libraries upmc_lib;

/* Returns 0, or -ENOPKG with a message. */
int upmc_load_code_libraries(void);

#endif
