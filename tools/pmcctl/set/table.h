/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_SET_TABLE_H
#define PMCCTL_SET_TABLE_H

#include <stdbool.h>
#include <stdio.h>
#include <upmc.h>

/*
 * Reads the set and prints a row for each event, or for each event on each CPU:
 * as counted, with the state. Returns 0, or a negative errno from the library.
 */
int print_set_table(FILE *out, struct upmc_set *set, bool per_cpu);

#endif
