/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_TABLE_H
#define PMCCTL_TABLE_H

#include <stdbool.h>
#include <stdio.h>
#include <upmc.h>

/* Prints the line for event @index. @readings are those of all the set's events. */
typedef void (*row_fn)(FILE *out, const struct upmc_set *set, unsigned int index,
		       const struct upmc_reading *readings);

/*
 * Reads the set and prints a row for each event, or for each event on each CPU.
 * Returns how many rows had a count, or a negative errno from the library.
 */
int print_table(FILE *out, struct upmc_set *set, bool per_cpu, row_fn print_row);

/* Scaled up if multiplexed, as perf does. For "stat". */
void print_estimate_row(FILE *out, const struct upmc_set *set, unsigned int index,
			const struct upmc_reading *readings);

/* As counted, with the state. For "show" and "stop". */
void print_count_row(FILE *out, const struct upmc_set *set, unsigned int index,
		     const struct upmc_reading *readings);

#endif
