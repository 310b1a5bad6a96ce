// SPDX-License-Identifier: GPL-2.0-only
/* The symbols of the running kernel and its modules. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <upmc_profile.h>

#include "kcore.h"
#include "lib/error.h"

#define KALLSYMS	"/proc/kallsyms"
#define BLACKLIST	"/sys/kernel/debug/kprobes/blacklist"
#define TRACEABLE	"/sys/kernel/tracing/available_filter_functions"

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
	symbol.is_data = !is_text_type(type[1]);
	/* BPF programs and trampolines are made at run time, and cannot be profiled. */
	if (!all && (!strcmp(symbol.module, "bpf") || !strncmp(symbol.module, "__builtin__", 11)))
		return;
	if (all || !symbol.is_data)
		symbol.address = strtoull(line, NULL, 16);
	add_kernel_symbol(symbols, symbol, past_text);
}

static int load(struct symbols *symbols, bool all)
{
	char *rest = read_whole(KALLSYMS), *line;
	bool past_text = false;

	*symbols = (struct symbols){ .fd = -1 };
	if (!rest)
		return set_error("cannot read " KALLSYMS ": %m");
	keep_text(symbols, rest);
	while ((line = strsep(&rest, "\n")))
		parse_line(symbols, line, all, &past_text);
	return 0;
}

int load_kernel_symbols(struct symbols *symbols)
{
	if (load_from_kcore(symbols))
		return 0;
	free_kernel_symbols(symbols);
	return load(symbols, false);
}

bool is_kernel_data(const char *name)
{
	struct symbols symbols;
	bool found = false;

	load(&symbols, false);
	for_each_symbol(&symbols, symbol)
		found |= symbol->is_data && !strcmp(symbol->name, name);
	free_kernel_symbols(&symbols);
	return found;
}

int load_kernel_code(struct symbols *symbols)
{
	return load(symbols, true);
}

void free_kernel_symbols(struct symbols *symbols)
{
	free(symbols->all);
	for (size_t i = 0; i < symbols->nr_texts; i++)
		free(symbols->texts[i]);
	free(symbols->texts);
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
	struct symbols list = {};
	char *rest = keep_text(&list, read_whole(path)), *line;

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
