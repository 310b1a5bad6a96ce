/* SPDX-License-Identifier: GPL-2.0-only */
/* What must hold of any table of symbols. */
#ifndef FUZZ_LOOKUPS_H
#define FUZZ_LOOKUPS_H

#include "symbols/symbols.h"

/* Sorts them, and looks up the addresses around each. */
void expect_lookups(struct symbols *symbols);

#endif
