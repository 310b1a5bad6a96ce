// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <upmc_profile.h>

#include "cli/command.h"
#include "lib/text.h"
#include "symbols.h"
#include "util/near.h"

#define MAX_LISTED 8

void add_symbol(struct symbols *symbols, struct symbol symbol)
{
	symbols->all = grow_array(symbols->all, symbols->nr, sizeof(*symbols->all));
	symbols->all[symbols->nr++] = symbol;
}

bool is_glob(const char *pattern)
{
	return strpbrk(pattern, "*?[");
}

static bool is_word(const char *text, const char *word)
{
	size_t len = strlen(word);

	return !strncmp(text, word, len) && (!text[len] || text[len] == '.');
}

/* Go's names have dots of their own. */
static bool is_suffix(const char *dot)
{
	static const char *const words[] = {
		"isra", "constprop", "part", "cold", "llvm", "lto_priv", "localalias", "cfi",
		"clone", "specialized", "argprom", "__uniq", "abi0", "abiinternal",
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (is_word(dot + 1, words[i]))
			return true;
	return isdigit((unsigned char)dot[1]);
}

size_t bare_length(const char *name)
{
	size_t len = *name ? 1 : 0;

	while (name[len] && !(name[len] == '.' && is_suffix(name + len)))
		len++;
	return len;
}

bool is_cold_part(const char *name)
{
	const char *dot = strstr(name, ".cold");

	return dot && is_word(dot + 1, "cold");
}

unsigned int count_namesakes(const struct symbols *symbols, const struct symbol *symbol,
			     unsigned int *place)
{
	unsigned int nr = 0;

	for_each_symbol(symbols, other) {
		nr += !other->is_data && other->name[0] == symbol->name[0] &&
		      !strcmp(other->name, symbol->name) && !strcmp(other->module, symbol->module);
		if (other == symbol)
			*place = nr;
	}
	return nr;
}

static const char *module_name(const struct symbol *symbol)
{
	return symbol->module[0] ? symbol->module : "vmlinux";
}

static bool is_in(const struct symbol *symbol, const char *module)
{
	return !module || !fnmatch(module, module_name(symbol), 0);
}

/* The rules take too long to run on every symbol of the kernel. */
static const char *why_unfit(const struct symbols *symbols, const struct symbol *symbol)
{
	if (symbol->unfit || symbols->path)
		return symbol->unfit;
	return upmc_why_unsafe(symbol->name, symbol->module);
}

/* Fragments that a compiler has split off, and padding, which nobody means by a glob. */
static bool is_fragment(const struct symbol *symbol)
{
	return is_cold_part(symbol->name) || !strncmp(symbol->name, "__pfx_", 6) ||
	       !strncmp(symbol->name, "__cfi_", 6);
}

static const char *where(const struct symbols *symbols, const char *module)
{
	return symbols->path ? symbols->path : module ? module : "this kernel";
}

static int choose_by_glob(struct symbols *symbols, const char *module, const char *pattern,
			  size_t *nr_skipped)
{
	const char *why = NULL;
	size_t nr_fit = 0;

	for_each_symbol(symbols, symbol) {
		const char *unfit;

		if (symbol->is_data || fnmatch(pattern, symbol->name, 0) ||
		    !is_in(symbol, module) || is_fragment(symbol))
			continue;
		unfit = why_unfit(symbols, symbol);
		if (unfit)
			why = unfit;
		*nr_skipped += !!unfit;
		nr_fit += !unfit;
		symbol->chosen |= !unfit;
	}
	if (nr_fit)
		return 0;
	if (why)
		return pr_err("nothing that matches '%s' can be probed: one, for example, is %s",
			      pattern, why);
	return pr_err("no function in %s matches '%s'", where(symbols, module), pattern);
}

/* The function itself, or a copy that the compiler has specialised. */
static bool answers_to(const struct symbol *symbol, const char *name, size_t len)
{
	if (symbol->name[0] != name[0] || symbol->is_data || strncmp(symbol->name, name, len) != 0)
		return false;
	return !symbol->name[len] ||
	       (symbol->name[len] == '.' && is_suffix(symbol->name + len) && !is_fragment(symbol));
}

static int explain_absence(const struct symbols *symbols, const char *module, const char *name)
{
	struct upmc_near near = { .wanted = name };
	const char *place = where(symbols, module);
	const struct symbol *namesake = NULL;
	const char *question;

	for_each_symbol(symbols, symbol) {
		if (!strcmp(symbol->name, name))
			namesake = symbol;
		else if (!symbol->is_data && !is_fragment(symbol))
			upmc_near_offer(&near, symbol->name);
	}
	question = upmc_near_question(&near, NULL);
	if (namesake && namesake->is_data)
		pr_err("'%s' is data, not a function", name);
	else if (namesake)
		pr_err("'%s' is not in %s: did you mean %s:%s?", name, place,
		       module_name(namesake), name);
	else if (question)
		pr_err("there is no function '%s' in %s: %s If not, it may have been inlined",
		       name, place, question);
	else
		pr_err("there is no function '%s' in %s: %s; or %s", name, place,
		       "it may have been inlined, so try its caller",
		       symbols->stripped ? "it was stripped with the symbol table" :
		       symbols->path ? "it is in a library" : "its module is not loaded");
	return EXIT_FAILURE;
}

static int explain_ambiguity(const struct symbols *symbols, const char *name,
			     struct symbol **matches, size_t nr)
{
	char *list = NULL;

	for (size_t i = 0; i < nr && i < MAX_LISTED; i++) {
		unsigned int place = 0, nr_namesakes = count_namesakes(symbols, matches[i], &place);
		char *item = xasprintf("%s:%s%s%.0u", module_name(matches[i]), matches[i]->name,
				       nr_namesakes > 1 ? "#" : "", nr_namesakes > 1 ? place : 0);

		append_text(&list, ", ", item);
		free(item);
	}
	pr_err("'%s' is ambiguous, with %zu candidates: choose from %s%s", name, nr, list,
	       nr > MAX_LISTED ? ", ..." : "");
	free(list);
	return EXIT_FAILURE;
}

/* Copies of one function have different suffixes, and are in one module. */
static bool are_one_function(struct symbol **matches, size_t nr)
{
	for (size_t i = 1; i < nr; i++)
		for (size_t j = 0; j < i; j++)
			if (strcmp(matches[i]->module, matches[j]->module) != 0 ||
			    !strcmp(matches[i]->name, matches[j]->name))
				return false;
	return true;
}

static int choose_matches(struct symbols *symbols, const char *name, struct symbol **matches,
			  size_t nr)
{
	/* In a file, a name means all the code that bears it. */
	if (!symbols->path && !are_one_function(matches, nr))
		return explain_ambiguity(symbols, name, matches, nr);
	for (size_t i = 0; i < nr; i++) {
		const char *unfit = why_unfit(symbols, matches[i]);

		if (unfit)
			return pr_err("cannot probe '%s': it is %s", matches[i]->name, unfit);
		matches[i]->chosen = true;
		matches[i]->required = true;
	}
	return 0;
}

static int choose_by_name(struct symbols *symbols, const char *module, const char *pattern)
{
	size_t len = strcspn(pattern, "#"), nr = 0;
	char *name = xasprintf("%.*s", (int)len, pattern), *end = NULL;
	unsigned long number = pattern[len] ? strtoul(pattern + len + 1, &end, 10) : 0;
	struct symbol **matches = NULL;
	int status;

	for_each_symbol(symbols, symbol) {
		if (answers_to(symbol, name, len) && is_in(symbol, module) &&
		    !(end && symbol->name[len])) {
			matches = grow_array(matches, nr, sizeof(struct symbol *));
			matches[nr++] = symbol;
		}
	}
	if (!nr)
		status = explain_absence(symbols, module, name);
	else if (!end)
		status = choose_matches(symbols, name, matches, nr);
	else if (*end || !number || number > nr)
		status = pr_err("there is no '%s': choose from #1 to #%zu", pattern, nr);
	else
		status = choose_matches(symbols, name, &matches[number - 1], 1);
	free(matches);
	free(name);
	return status;
}

static int check_module(const struct symbols *symbols, const char *module)
{
	struct upmc_near near = { .wanted = module };
	const char *hint = "for a program, give its path, as in ./program:main";
	const char *last = NULL;

	for_each_symbol(symbols, symbol) {
		if (last && !strcmp(last, symbol->module))
			continue;
		last = symbol->module;
		if (is_in(symbol, module))
			return 0;
		upmc_near_offer(&near, module_name(symbol));
	}
	return pr_err("no module '%s' is loaded: %s", module, upmc_near_question(&near, hint));
}

int choose_symbols(struct symbols *symbols, const char *module, const char *pattern,
		   size_t *nr_skipped)
{
	if (module && check_module(symbols, module))
		return EXIT_FAILURE;
	if (is_glob(pattern) || (module && is_glob(module)))
		return choose_by_glob(symbols, module, pattern, nr_skipped);
	return choose_by_name(symbols, module, pattern);
}
