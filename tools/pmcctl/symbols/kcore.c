// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel's functions, from its own tables in /proc/kcore. Having it print them as
 * /proc/kallsyms takes ten times as long. VMCOREINFO says where the tables of vmlinux
 * are, and the kernel's scripts/kallsyms.c defines their format.
 */
#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "kcore.h"
#include "lib/text.h"

#define MAX_TABLE_SIZE	(64U << 20)
#define NR_TOKENS	256

struct kcore {
	int fd;
	Elf64_Phdr *segments;
	size_t nr_segments;
	char *notes;
	size_t notes_size;
	struct symbols *symbols;	/* owns all that is read */
};

/* The kernel's struct mod_kallsyms. */
struct module_tables {
	uint64_t symtab;
	uint32_t num_symtab;
	uint64_t strtab;
	uint64_t typetab;
};

/* Each of these returns NULL or 0 if it fails. What they read has a NUL after it. */

static void *read_at(struct kcore *kcore, uint64_t offset, size_t size)
{
	char *data;

	if (size > MAX_TABLE_SIZE)
		return NULL;
	data = keep_text(kcore->symbols, xcalloc(size + 1, 1));
	return pread(kcore->fd, data, size, (off_t)offset) == (ssize_t)size ? data : NULL;
}

static void *read_memory(struct kcore *kcore, uint64_t address, size_t size)
{
	for (size_t i = 0; address && i < kcore->nr_segments; i++) {
		const Elf64_Phdr *segment = &kcore->segments[i];

		if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_memsz)
			return read_at(kcore, segment->p_offset + address - segment->p_vaddr, size);
	}
	return NULL;
}

static uint64_t read_pointer(struct kcore *kcore, uint64_t address)
{
	const uint64_t *pointer = read_memory(kcore, address, sizeof(*pointer));

	return pointer ? *pointer : 0;
}

static uint64_t address_of(const struct kcore *kcore, const char *name)
{
	char *key = xasprintf("SYMBOL(%s)=", name);
	const char *found = memmem(kcore->notes, kcore->notes_size, key, strlen(key));
	uint64_t address = found ? strtoull(found + strlen(key), NULL, 16) : 0;

	free(key);
	return address;
}

static uint64_t read_number(const char *path)
{
	char *text = read_whole(path);
	uint64_t number = text ? strtoull(text, NULL, 0) : 0;

	free(text);
	return number;
}

static bool read_headers(struct kcore *kcore)
{
	const Elf64_Ehdr *header = read_at(kcore, 0, sizeof(*header));

	if (!header)
		return false;
	kcore->nr_segments = header->e_phnum;
	kcore->segments = read_at(kcore, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr));
	if (!kcore->segments || !kcore->nr_segments || kcore->segments->p_type != PT_NOTE)
		return false;
	kcore->notes_size = kcore->segments->p_filesz;
	kcore->notes = read_at(kcore, kcore->segments->p_offset, kcore->notes_size);
	return kcore->notes;
}

/* A name is its length and then that many tokens. Their first character is its type. */
struct vmlinux_tables {
	uint32_t nr_symbols;
	const uint8_t *names, *names_end;
	const char *tokens[NR_TOKENS];
	size_t longest_token;
	const int32_t *offsets;
	uint64_t offsets_at;
	uint64_t base;		/* or 0, if each offset is from its own address */
};

static bool read_vmlinux_tables(struct kcore *kcore, struct vmlinux_tables *tables)
{
	uint64_t names_at = address_of(kcore, "kallsyms_names");
	uint64_t tokens_at = address_of(kcore, "kallsyms_token_table");
	uint64_t index_at = address_of(kcore, "kallsyms_token_index");
	uint64_t nr_at = address_of(kcore, "kallsyms_num_syms");
	const uint32_t *nr = read_memory(kcore, nr_at, sizeof(*nr));
	const uint16_t *index = read_memory(kcore, index_at, NR_TOKENS * sizeof(*index));
	const char *tokens = read_memory(kcore, tokens_at, index_at - tokens_at);

	if (!nr || !index || !tokens)
		return false;
	for (size_t i = 0; i < NR_TOKENS; i++) {
		if (index[i] >= index_at - tokens_at)
			return false;
		tables->tokens[i] = tokens + index[i];
		tables->longest_token = MAX(tables->longest_token, strlen(tables->tokens[i]));
	}
	tables->nr_symbols = *nr;
	tables->base = read_pointer(kcore, address_of(kcore, "kallsyms_relative_base"));
	tables->offsets_at = address_of(kcore, "kallsyms_offsets");
	tables->offsets = read_memory(kcore, tables->offsets_at, *nr * sizeof(int32_t));
	tables->names = read_memory(kcore, names_at, tokens_at - names_at);
	if (!tables->names)
		return false;
	tables->names_end = tables->names + (tokens_at - names_at);
	return tables->offsets;
}

static uint64_t address_at(const struct vmlinux_tables *tables, size_t i)
{
	int64_t offset = tables->offsets[i];

	if (!tables->base)
		return tables->offsets_at + i * sizeof(int32_t) + offset;
	/* Where per-CPU symbols are absolute, all others count down. */
	return tables->base + (offset < 0 ? -1 - offset : offset);
}

/* Returns the end of what it has written to @text. */
static char *expand(const struct vmlinux_tables *tables, const uint8_t *codes, size_t len,
		    char *text)
{
	/* Most tokens are too short to be worth a call of stpcpy(). */
	for (size_t i = 0; i < len; i++)
		for (const char *c = tables->tokens[codes[i]]; *c; c++)
			*text++ = *c;
	*text = '\0';
	return text + 1;
}

/* If the format is not the expected one, _stext is not found where VMCOREINFO has it. */
static bool add_vmlinux(struct kcore *kcore, const struct vmlinux_tables *tables)
{
	size_t room = (tables->names_end - tables->names) * (tables->longest_token + 1);
	char *text = keep_text(kcore->symbols, xcalloc(room, 1));
	uint64_t stext = address_of(kcore, "_stext");
	const uint8_t *at = tables->names;
	bool has_stext = false, past_text = false;

	for (size_t i = 0, len; i < tables->nr_symbols; i++, at += len) {
		struct symbol symbol = { .name = text + 1, .module = "" };

		if (tables->names_end - at < 2)
			return false;
		len = *at++;
		if (len & 0x80)
			len = (len & 0x7f) | (size_t)*at++ << 7;
		if (!len || len > (size_t)(tables->names_end - at))
			return false;
		symbol.is_data = !is_text_type(*tables->tokens[*at]);
		/* The two ends of the text may be listed as data. */
		if (symbol.is_data && past_text)
			continue;
		text = expand(tables, at, len, text);
		symbol.address = address_at(tables, i);
		has_stext |= symbol.address == stext && !strcmp(symbol.name, "_stext");
		add_kernel_symbol(kcore->symbols, symbol, &past_text);
	}
	return has_stext && past_text;
}

static bool add_module(struct kcore *kcore, const char *name, uint64_t member_offset)
{
	char *path = xasprintf("/sys/module/%s/sections/.gnu.linkonce.this_module", name);
	uint64_t module = read_number(path);
	uint64_t tables_at = module ? read_pointer(kcore, module + member_offset) : 0;
	const struct module_tables *tables = read_memory(kcore, tables_at, sizeof(*tables));
	const char *strings, *types;
	const Elf64_Sym *symtab;

	free(path);
	if (!tables)
		return false;
	/* In a module that has finished loading, the types follow the strings. */
	strings = read_memory(kcore, tables->strtab, tables->typetab - tables->strtab);
	types = read_memory(kcore, tables->typetab, tables->num_symtab);
	symtab = read_memory(kcore, tables->symtab, tables->num_symtab * sizeof(*symtab));
	if (!strings || !types || !symtab)
		return false;
	for (size_t i = 0; i < tables->num_symtab; i++) {
		if (symtab[i].st_name >= tables->typetab - tables->strtab)
			return false;
		if (is_text_type(types[i]) && strings[symtab[i].st_name])
			add_symbol(kcore->symbols, (struct symbol){
				.name = strings + symtab[i].st_name,
				.module = name,
				.address = symtab[i].st_value,
			});
	}
	return true;
}

/* /proc/modules has the order of /proc/kallsyms, by which namesakes are numbered. */
static bool add_modules(struct kcore *kcore, uint64_t member_offset)
{
	char *rest = keep_text(kcore->symbols, read_whole("/proc/modules")), *line;
	bool ok = rest;

	while (ok && (line = strsep(&rest, "\n")) && *line)
		ok = strstr(line, " Live ") && add_module(kcore, strsep(&line, " "), member_offset);
	return ok;
}

bool load_from_kcore(struct symbols *symbols)
{
	uint64_t member_offset = read_number("/sys/module/kpmc/parameters/kallsyms_offset");
	struct kcore kcore = { .symbols = symbols };
	struct vmlinux_tables tables = {};
	bool ok;

	*symbols = (struct symbols){ .fd = -1 };
	kcore.fd = member_offset ? open("/proc/kcore", O_RDONLY | O_CLOEXEC) : -1;
	if (kcore.fd < 0)
		return false;
	ok = read_headers(&kcore) && read_vmlinux_tables(&kcore, &tables) &&
	     add_vmlinux(&kcore, &tables) && add_modules(&kcore, member_offset);
	close(kcore.fd);
	return ok;
}
