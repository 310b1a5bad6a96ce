/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How the folders that print nothing report a failure. Like libupmc, a function leaves the
 * reason here and returns a negative number, and the command decides what to do with the text.
 */
#ifndef PMCCTL_LIB_ERROR_H
#define PMCCTL_LIB_ERROR_H

#include "text.h"

/* Returns -1. */
PRINTF_LIKE(1, 2) int set_error(const char *format, ...);
const char *last_error(void);

#endif
