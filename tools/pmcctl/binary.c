// SPDX-License-Identifier: GPL-2.0-only
/* The functions of a program or a shared library. */
#include <fcntl.h>
#include <fnmatch.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli.h"
#include "symbols.h"
#include "text.h"

#ifdef __aarch64__
#define OWN_MACHINE EM_AARCH64
#else
#define OWN_MACHINE EM_X86_64
#endif

/* In a symbol's version: there is a newer one, which programs are linked to. */
#define VERSION_HIDDEN 0x8000

struct sections {
	Elf_Scn *symtab;
	Elf_Scn *dynsym;
	Elf_Scn *versions;
	bool is_go;
};

/* A return probe replaces the return address, which these lack, keep or inspect. */
static const char *why_unfit(const char *name, const GElf_Sym *entry)
{
	static const char *const patterns[] = {
		"start", "*setjmp", "vfork", "libc_vfork", "clone", "clone3", "getcontext",
		"setcontext", "swapcontext", "start_context", "Unwind_*", "cxa_throw",
		"cxa_rethrow", "restore_rt", "dl_runtime_*", "dl_start_user", "dl_tlsdesc_*",
		"mcount", "fentry__",
	};
	const char *bare = name + strspn(name, "_");

	if (GELF_ST_TYPE(entry->st_info) == STT_GNU_IFUNC)
		return "an IFUNC, which only picks an implementation at load time: name that one";
	if (strstr(name, ".cold"))
		return "the cold part of a function, which is jumped to and never called";
	/* Programs have their own functions called start. */
	for (size_t i = bare == name; i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i], bare, 0))
			return "one that does not return as others do: a probe would crash it";
	return NULL;
}

/* 0 if no code of the file is loaded there. */
static uint64_t offset_of(Elf *elf, uint64_t address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
		    address - segment.p_vaddr < segment.p_filesz)
			return address - segment.p_vaddr + segment.p_offset;
	return 0;
}

static bool is_old_version(Elf_Data *versions, int index, const char *name)
{
	const char *at = strchr(name, '@');
	GElf_Versym version;

	if (at)
		return at[1] != '@';
	return versions && gelf_getversym(versions, index, &version) && (version & VERSION_HIDDEN);
}

static void read_table(struct symbols *symbols, Elf_Scn *section, Elf_Scn *version_section)
{
	Elf_Data *versions = version_section ? elf_getdata(version_section, NULL) : NULL;
	Elf_Data *data = elf_getdata(section, NULL);
	Elf *elf = symbols->storage;
	GElf_Shdr header;
	GElf_Sym entry;

	if (!data || !gelf_getshdr(section, &header))
		return;
	for (int i = 0; gelf_getsym(data, i, &entry); i++) {
		const char *name = elf_strptr(elf, header.sh_link, entry.st_name);
		int type = GELF_ST_TYPE(entry.st_info);
		bool is_code = type == STT_FUNC || type == STT_GNU_IFUNC;
		uint64_t offset = is_code ? offset_of(elf, entry.st_value) : 0;
		char *plain;

		/* What follows '@' is a version. */
		if (!name || !*name || *name == '@' || entry.st_shndx == SHN_UNDEF ||
		    (!offset && type != STT_OBJECT) || is_old_version(versions, i, name))
			continue;
		plain = format_text("%.*s", (int)strcspn(name, "@"), name);
		add_symbol(symbols, (struct symbol){
			.name = plain,
			.module = "",
			.address = offset,
			.unfit = is_code ? why_unfit(plain, &entry) : NULL,
			.size = (uint32_t)entry.st_size,
			.is_data = !is_code,
		});
	}
}

static struct sections find_sections(Elf *elf)
{
	struct sections sections = {};
	Elf_Scn *section = NULL;
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(elf, &names);
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(elf, names, header.sh_name);

		if (header.sh_type == SHT_SYMTAB)
			sections.symtab = section;
		else if (header.sh_type == SHT_DYNSYM)
			sections.dynsym = section;
		else if (header.sh_type == SHT_GNU_versym)
			sections.versions = section;
		if (name && (strstr(name, ".gopclntab") || !strcmp(name, ".go.buildinfo") ||
			     !strcmp(name, ".note.go.buildid")))
			sections.is_go = true;
	}
	return sections;
}

/* The full table has all that the dynamic one does. */
static void read_best_table(struct symbols *symbols, const struct sections *sections)
{
	symbols->stripped = !sections->symtab;
	if (sections->symtab)
		read_table(symbols, sections->symtab, NULL);
	else if (sections->dynsym)
		read_table(symbols, sections->dynsym, sections->versions);
}

static int read_elf(struct symbols *symbols)
{
	const char *path = symbols->path;
	Elf *elf = symbols->storage;
	struct sections sections;
	GElf_Ehdr header;

	if (!elf || elf_kind(elf) != ELF_K_ELF || !gelf_getehdr(elf, &header))
		return complain("%s is not an ELF program or library", path);
	if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
		return complain("%s is not a program or a shared library: %s", path,
				"for a kernel module, load it and write module:function");
	if (header.e_machine != OWN_MACHINE || gelf_getclass(elf) != ELFCLASS64)
		return complain("%s is not built for this machine's 64-bit architecture", path);
	sections = find_sections(elf);
	if (sections.is_go)
		return complain("%s is a Go program: %s", path,
				"its runtime moves stacks, and a return probe would crash it");

	read_best_table(symbols, &sections);
	if (!symbols->nr)
		return complain("%s has no symbols: it is stripped, or damaged", path);
	return 0;
}

int load_file_symbols(struct symbols *symbols, const char *path)
{
	struct stat status;

	/* Without O_NONBLOCK, a FIFO would hang us. */
	*symbols = (struct symbols){ .path = format_text("%s", path) };
	symbols->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (symbols->fd < 0 || fstat(symbols->fd, &status))
		return complain("cannot open %s: %m", path);
	if (!S_ISREG(status.st_mode))
		return complain("%s is not a regular file", path);
	elf_version(EV_CURRENT);
	symbols->storage = elf_begin(symbols->fd, ELF_C_READ, NULL);
	return read_elf(symbols);
}

void load_file_code(struct symbols *symbols, int fd)
{
	struct sections sections;

	elf_version(EV_CURRENT);
	*symbols = (struct symbols){ .fd = -1, .storage = elf_begin(fd, ELF_C_READ, NULL) };
	if (symbols->storage && elf_kind(symbols->storage) == ELF_K_ELF) {
		sections = find_sections(symbols->storage);
		read_best_table(symbols, &sections);
	}
	elf_end(symbols->storage);
	symbols->storage = NULL;
}

void free_file_symbols(struct symbols *symbols)
{
	for (size_t i = 0; i < symbols->nr; i++)
		free((char *)symbols->all[i].name);
	free(symbols->all);
	elf_end(symbols->storage);
	if (symbols->fd >= 0)
		close(symbols->fd);
	free(symbols->path);
}
