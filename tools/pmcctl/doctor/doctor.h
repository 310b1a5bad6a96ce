/* SPDX-License-Identifier: GPL-2.0-only */
/* What doctor's checks and its self-test share. */
#ifndef PMCCTL_DOCTOR_DOCTOR_H
#define PMCCTL_DOCTOR_DOCTOR_H

#include <stdbool.h>
#include <upmc.h>

#include "cli/command.h"
#include "lib/text.h"

enum check_status { OK, WARN, FAIL, SKIP };

/* Prints a line about @check. Returns whether it failed. */
PRINTF_LIKE(3, 4)
bool pr_check(enum check_status status, const char *check, const char *format, ...);
/* Prints what to do about it, on the next line. */
void pr_fix(const char *text);

/* Binds this thread to @cpu, if it may run there. */
bool move_to(int cpu);

/* Returns the exit status. */
int self_test(struct upmc_device *device, const struct args *args);

#endif
