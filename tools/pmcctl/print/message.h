/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_PRINT_MESSAGE_H
#define PMCCTL_PRINT_MESSAGE_H

#include <stdbool.h>
#include <stdio.h>

enum colour { PLAIN, BOLD, RED, GREEN, YELLOW };

/* Whether @out is a terminal that takes escape sequences. */
bool is_screen(FILE *out);
/* What to print to change to @colour. Empty unless @out is a screen, and with NO_COLOR. */
const char *paint(FILE *out, enum colour colour);

#endif
