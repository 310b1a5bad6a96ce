// SPDX-License-Identifier: GPL-2.0-only
/* A table of symbols: what their names mean, and finding one by its address. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "lib/text.h"
#include "symbols.h"

/* kallsyms gives no sizes, so an address this far past a symbol is taken not to be in it. */
#define LONGEST_FUNCTION (256 << 10)

void add_symbol(struct symbols *symbols, struct symbol symbol)
{
	symbols->all = grow_array(symbols->all, symbols->nr, sizeof(*symbols->all));
	symbols->all[symbols->nr++] = symbol;
}

char *keep_text(struct symbols *symbols, char *text)
{
	symbols->texts = grow_array(symbols->texts, symbols->nr_texts, sizeof(*symbols->texts));
	symbols->texts[symbols->nr_texts++] = text;
	return text;
}

bool is_text_type(char type)
{
	return type == 't' || type == 'T' || type == 'w' || type == 'W';
}

void add_kernel_symbol(struct symbols *symbols, struct symbol symbol, bool *past_text)
{
	if (*past_text && !symbol.module[0])
		symbol.unfit = "start-up code, which the kernel has freed";
	*past_text = *past_text || (*symbol.name == '_' && !strcmp(symbol.name, "_etext"));
	add_symbol(symbols, symbol);
}

static bool is_word(const char *text, const char *word)
{
	size_t len = strlen(word);

	return !strncmp(text, word, len) && (!text[len] || text[len] == '.');
}

/* Only known suffixes count, because Go's names have dots of their own. */
bool is_compiler_suffix(const char *dot)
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

	while (name[len] && !(name[len] == '.' && is_compiler_suffix(name + len)))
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

/* Of the aliases at one address, the best known sorts first: few underscores, and short. */
static int compare_symbols(const void *a, const void *b)
{
	const struct symbol *left = a, *right = b;
	int order = (left->address > right->address) - (left->address < right->address);

	order = order ?: left->is_data - right->is_data;
	order = order ?: (int)strspn(left->name, "_") - (int)strspn(right->name, "_");
	order = order ?: (int)strlen(left->name) - (int)strlen(right->name);
	return order ?: strcmp(left->name, right->name);
}

void index_symbols(struct symbols *symbols)
{
	if (symbols->nr)
		qsort(symbols->all, symbols->nr, sizeof(*symbols->all), compare_symbols);
}

/* Mapping symbols and local labels lie inside functions, and must not hide them. */
static bool is_local_label(const struct symbol *symbol)
{
	return *symbol->name == '$' || !strncmp(symbol->name, ".L", 2);
}

const struct symbol *symbol_at(const struct symbols *symbols, uint64_t address)
{
	const struct symbol *found = NULL;
	size_t low = 0, high = symbols->nr;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols->all[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	while (low-- && (!found || symbols->all[low].address == found->address))
		found = is_local_label(&symbols->all[low]) ? found : &symbols->all[low];
	if (!found || !found->address || found->is_data)
		return NULL;
	return address - found->address < (found->size ?: LONGEST_FUNCTION) ? found : NULL;
}
