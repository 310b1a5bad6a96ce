// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "code.h"

/* The kernel gives no sizes. So far from its start, an address is in something else. */
#define LONGEST_FUNCTION (256 << 10)

/* Of the names at one address, the first is the one that people know. */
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

/* The assembler's marks, which lie inside functions. */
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
