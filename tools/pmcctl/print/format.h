/* SPDX-License-Identifier: GPL-2.0-only */
/* The ways to print a profile's results. */
#ifndef PMCCTL_PRINT_FORMAT_H
#define PMCCTL_PRINT_FORMAT_H

#include <stdio.h>

#include "model/results.h"

struct options;

/* In whichever of these the options ask for. */
void print_results(FILE *out, const struct results *results, const struct options *options,
		   bool is_first);

void print_tables(FILE *out, const struct results *results);
void print_histograms(FILE *out, const struct results *results);
void print_json(FILE *out, const struct results *results, bool one_line, bool histograms);
void print_csv(FILE *out, const struct results *results, bool heading);

/* On standard error: what was lost, and what limits the figures. */
/* Returns an exit status. */
int print_warnings(const struct results *results);

#endif
