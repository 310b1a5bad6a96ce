/* SPDX-License-Identifier: GPL-2.0-only */
/* What doctor's checks and its self-test share. */
#ifndef PMCCTL_DOCTOR_CHECK_H
#define PMCCTL_DOCTOR_CHECK_H

#include <stdbool.h>

#include "lib/text.h"

enum check_status { OK, WARN, FAIL, SKIP };

/* Prints a line about @check. Returns whether it failed. */
PRINTF_LIKE(3, 4)
bool print_check(enum check_status status, const char *check, const char *format, ...);
/* Prints what to do about it, on the next line. */
void print_remedy(const char *text);

/* Binds this thread to @cpu, if it may run there. */
bool move_to(int cpu);

#endif
