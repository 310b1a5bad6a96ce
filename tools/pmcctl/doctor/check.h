/* SPDX-License-Identifier: GPL-2.0-only */
/* What doctor's checks and its self-test share. */
#ifndef PMCCTL_DOCTOR_CHECK_H
#define PMCCTL_DOCTOR_CHECK_H

#include <stdbool.h>

enum verdict { OK, WARN, FAIL, SKIP };

/* Prints a line about @check. Returns whether it failed. */
__attribute__((format(printf, 3, 4)))
bool say(enum verdict verdict, const char *check, const char *format, ...);
/* And under it, what to do. */
void remedy(const char *text);

/* Binds this thread to @cpu, if it may run there. */
bool move_to(int cpu);

#endif
