/* SPDX-License-Identifier: GPL-2.0-only */
/* From an address to the function that holds it. */
#ifndef PMCCTL_SYMBOLS_CODE_H
#define PMCCTL_SYMBOLS_CODE_H

#include "symbols.h"

/* Sorts them by address, for symbol_at(). */
void index_symbols(struct symbols *symbols);
/* Or NULL. */
const struct symbol *symbol_at(const struct symbols *symbols, uint64_t address);

#endif
