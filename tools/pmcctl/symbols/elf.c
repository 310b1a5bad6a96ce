// SPDX-License-Identifier: GPL-2.0-only
/* The functions of a program or a shared library. */
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/error.h"
#include "symbols.h"
#include "util/go.h"

#ifdef __aarch64__
#define OWN_MACHINE EM_AARCH64
#else
#define OWN_MACHINE EM_X86_64
#endif

struct sections {
	Elf_Scn *symtab;
	Elf_Scn *dynsym;
	Elf_Scn *go_table;
};

static const char *why_unfit(const char *name, const GElf_Sym *entry)
{
	if (GELF_ST_TYPE(entry->st_info) == STT_GNU_IFUNC)
		return "an IFUNC, which only picks an implementation at load time: name that one";
	if (is_cold_part(name))
		return "the cold part of a function, which is jumped to and never called";
	if (!strcmp(name, "__restore_rt"))
		return "the way back from a signal handler, which unwinders know by its bytes";
	return NULL;
}

/* The offset in the file of @address, or 0 if that is not in an executable segment. */
static uint64_t offset_of(Elf *elf, uint64_t address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
		    address - segment.p_vaddr < segment.p_filesz)
			return address - segment.p_vaddr + segment.p_offset;
	return 0;
}

/* Every version of a symbol is kept, since programs that were linked long ago call the old ones. */
static void read_table(struct symbols *symbols, Elf_Scn *section)
{
	Elf_Data *data = elf_getdata(section, NULL);
	Elf *elf = symbols->elf;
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
		    (!offset && type != STT_OBJECT))
			continue;
		plain = xasprintf("%.*s", (int)strcspn(name, "@"), name);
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
		else if (upmc_is_go_table(name))
			sections.go_table = section;
	}
	return sections;
}

static void add_go_function(const char *name, uint64_t address, uint64_t size, void *data)
{
	struct symbols *symbols = data;
	uint64_t offset = offset_of(symbols->elf, address);

	if (offset && *name)
		add_symbol(symbols, (struct symbol){
			.name = xstrdup(name),
			.module = "",
			.address = offset,
			.size = (uint32_t)size,
		});
}

/* .symtab has every function. A stripped file leaves only .dynsym, and Go's own table. */
static void read_best_table(struct symbols *symbols, const struct sections *sections)
{
	Elf_Data *go_table = sections->symtab ? NULL : elf_getdata(sections->go_table, NULL);

	symbols->stripped = !sections->symtab;
	if (sections->symtab || sections->dynsym)
		read_table(symbols, sections->symtab ?: sections->dynsym);
	if (go_table && go_table->d_buf)
		upmc_walk_go_functions(go_table->d_buf, go_table->d_size, add_go_function, symbols);
}

static int read_elf(struct symbols *symbols)
{
	const char *path = symbols->path;
	Elf *elf = symbols->elf;
	struct sections sections;
	GElf_Ehdr header;

	if (!elf || elf_kind(elf) != ELF_K_ELF || !gelf_getehdr(elf, &header))
		return set_error("%s is not an ELF program or library", path);
	if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
		return set_error("%s is not a program or a shared library: %s", path,
				 "for a kernel module, load it and write module:function");
	if (header.e_machine != OWN_MACHINE || gelf_getclass(elf) != ELFCLASS64)
		return set_error("%s is not built for this machine's 64-bit architecture", path);
	sections = find_sections(elf);
	read_best_table(symbols, &sections);
	if (!symbols->nr)
		return set_error("%s has no symbols: it is stripped, or damaged", path);
	return 0;
}

/* Without O_NONBLOCK, a FIFO would hang us. */
int open_file(const char *path)
{
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

bool is_same_file(int fd, int other)
{
	struct stat a, b;

	return !fstat(fd, &a) && !fstat(other, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

int load_file_symbols(struct symbols *symbols, const char *path, int fd)
{
	int open_error = errno;
	struct stat status;

	*symbols = (struct symbols){ .path = xstrdup(path), .fd = fd };
	if (fd < 0 || fstat(fd, &status))
		return set_error("cannot open %s: %s", path, strerror(open_error));
	if (!S_ISREG(status.st_mode))
		return set_error("%s is not a regular file", path);
	elf_version(EV_CURRENT);
	symbols->elf = elf_begin(symbols->fd, ELF_C_READ, NULL);
	return read_elf(symbols);
}

void load_file_code(struct symbols *symbols, int fd)
{
	struct sections sections;

	elf_version(EV_CURRENT);
	*symbols = (struct symbols){ .fd = -1, .elf = elf_begin(fd, ELF_C_READ, NULL) };
	if (symbols->elf && elf_kind(symbols->elf) == ELF_K_ELF) {
		sections = find_sections(symbols->elf);
		read_best_table(symbols, &sections);
	}
	elf_end(symbols->elf);
	symbols->elf = NULL;
}

void free_file_symbols(struct symbols *symbols)
{
	for (size_t i = 0; i < symbols->nr; i++)
		free((char *)symbols->all[i].name);
	free(symbols->all);
	elf_end(symbols->elf);
	if (symbols->fd >= 0)
		close(symbols->fd);
	free(symbols->path);
}
