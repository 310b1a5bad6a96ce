/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_SYMBOLS_KCORE_H
#define PMCCTL_SYMBOLS_KCORE_H

#include "symbols.h"

/*
 * Loads the functions that /proc/kallsyms would list. It returns false where the kernel hides
 * its memory or its addresses, and while a module loads or unloads. Free @symbols in any case.
 */
bool load_from_kcore(struct symbols *symbols);

#endif
