/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_STAT_PRINT_H
#define PMCCTL_STAT_PRINT_H

#include <stdio.h>

#include "counts.h"

static inline bool prints_table(const struct options *options)
{
	return !options->separator && !options->json;
}

/* As a table, or as -x or -j ask. */
void print_lines(FILE *out, const struct counts *counts);

/* These print nothing but in a table. */
void print_title(FILE *out, const struct counts *counts);
void print_times(FILE *out, const struct counts *counts);

#endif
