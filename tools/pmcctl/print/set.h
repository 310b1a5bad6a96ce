/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_PRINT_SET_H
#define PMCCTL_PRINT_SET_H

#include <stdbool.h>
#include <stdio.h>
#include <upmc.h>

/*
 * Reads the set, and prints a heading and a row for each event, or for each event on each CPU.
 * The counts are never scaled. Returns 0, or libupmc's error.
 */
int print_set(FILE *out, struct upmc_set *set, bool per_cpu);

#endif
