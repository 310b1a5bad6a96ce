/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_PRINT_CSV_H
#define PMCCTL_PRINT_CSV_H

#include <stdio.h>

/* One field, without a separator after it. */
void print_csv_text(FILE *out, const char *text, const char *separator);

#endif
