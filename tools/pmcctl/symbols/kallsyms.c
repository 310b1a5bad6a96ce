// SPDX-License-Identifier: GPL-2.0-only
/* The symbols of the running kernel and its modules. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <upmc_profile.h>

#include "lib/error.h"
#include "symbols.h"

#define KALLSYMS	"/proc/kallsyms"
#define BLACKLIST	"/sys/kernel/debug/kprobes/blacklist"
#define TRACEABLE	"/sys/kernel/tracing/available_filter_functions"

/* NULL with errno set, or text to be freed. */
static char *read_whole(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	size_t size = 0;

	if (!file)
		return NULL;
	if (getdelim(&text, &size, '\0', file) < 0 || ferror(file)) {
		free(text);
		text = NULL;
	}
	fclose(file);
	return text;
}

/* @text is "name", or "name [module]" with a space or a tab. */
static const char *split_module(char *text)
{
	char *module = strchr(text, '[');

	if (!module || module == text)
		return "";
	module[-1] = '\0';
	*strchrnul(module, ']') = '\0';
	return module + 1;
}

/* kallsyms lists vmlinux first and by address, so its symbols after _etext are init code. */
static void parse_line(struct symbols *symbols, char *line, bool all, bool *past_text)
{
	char *type = strchr(line, ' ');
	struct symbol symbol = {};

	if (!type || !type[1] || type[2] != ' ')
		return;
	symbol.name = type + 3;
	symbol.module = split_module(type + 3);
	if (!*symbol.name)
		return;
	symbol.is_data = !strchr("tTwW", type[1]);
	/* BPF programs and trampolines are made at run time, and cannot be profiled. */
	if (!all && (!strcmp(symbol.module, "bpf") || !strncmp(symbol.module, "__builtin__", 11)))
		return;
	if (all || !symbol.is_data)
		symbol.address = strtoull(line, NULL, 16);
	if (*past_text && !symbol.module[0])
		symbol.unfit = "start-up code, which the kernel has freed";
	*past_text |= !strcmp(symbol.name, "_etext");
	add_symbol(symbols, symbol);
}

static int load(struct symbols *symbols, bool all)
{
	char *rest = read_whole(KALLSYMS), *line;
	bool past_text = false;

	*symbols = (struct symbols){ .storage = rest, .fd = -1 };
	if (!rest)
		return set_error("cannot read " KALLSYMS ": %m");
	while ((line = strsep(&rest, "\n")))
		parse_line(symbols, line, all, &past_text);
	return 0;
}

int load_kernel_symbols(struct symbols *symbols)
{
	return load(symbols, false);
}

int load_kernel_code(struct symbols *symbols)
{
	return load(symbols, true);
}

void free_kernel_symbols(struct symbols *symbols)
{
	free(symbols->all);
	free(symbols->storage);
}

static int compare_symbols(const void *a, const void *b)
{
	const struct symbol *left = a, *right = b;
	int order = strcmp(left->name, right->name);

	return order ? order : strcmp(left->module, right->module);
}

/* A file whose lines end in "name" or "name [module]". Empty if it cannot be read. */
static struct symbols read_list(const char *path)
{
	char *rest = read_whole(path), *line;
	struct symbols list = { .storage = rest };

	while ((line = strsep(&rest, "\n"))) {
		char *tab = strchr(line, '\t'), *name = tab ? tab + 1 : line;

		if (*name)
			add_symbol(&list,
				   (struct symbol){ .name = name, .module = split_module(name) });
	}
	if (list.nr)
		qsort(list.all, list.nr, sizeof(*list.all), compare_symbols);
	return list;
}

static bool is_listed(const struct symbols *list, const struct symbol *symbol)
{
	return list->nr &&
	       bsearch(symbol, list->all, list->nr, sizeof(*list->all), compare_symbols);
}

size_t drop_forbidden(struct symbols *symbols)
{
	struct symbols blacklist = read_list(BLACKLIST), traceable = read_list(TRACEABLE);
	size_t nr = 0;

	for_each_symbol(symbols, symbol) {
		if (symbol->chosen && (is_listed(&blacklist, symbol) ||
				       (traceable.nr && !is_listed(&traceable, symbol) &&
					upmc_needs_ftrace_site(symbol->name, symbol->module)))) {
			symbol->chosen = false;
			nr++;
		}
	}
	free_kernel_symbols(&blacklist);
	free_kernel_symbols(&traceable);
	return nr;
}
