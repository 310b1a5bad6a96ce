// SPDX-License-Identifier: GPL-2.0-only
#include "harness.h"
#include "lookups.h"
#include "symbols/symbols.h"

void expect_lookups(struct symbols *symbols)
{
	index_symbols(symbols);
	for (size_t i = 0; i < symbols->nr; i++) {
		const struct symbol *symbol = &symbols->all[i];

		EXPECT(*symbol->name, symbol->module);
		for (int step = -1; step <= 1; step++) {
			uint64_t address = symbol->address + (uint64_t)step;
			const struct symbol *found = symbol_at(symbols, address);

			EXPECT(!found || (!found->is_data && found->address <= address),
			       symbol->name);
		}
	}
}
