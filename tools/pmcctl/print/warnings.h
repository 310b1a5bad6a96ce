/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_PRINT_WARNINGS_H
#define PMCCTL_PRINT_WARNINGS_H

#include "model/results.h"

/*
 * Says on standard error which calls were lost, and what limits the figures. Returns EXIT_FAILURE
 * if a profiled file was never mapped, and else 0.
 */
int print_warnings(const struct results *results);

#endif
