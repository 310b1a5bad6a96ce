/* SPDX-License-Identifier: GPL-2.0-only */
/* Messages on standard error, and colour on a terminal. */
#ifndef PMCCTL_PRINT_MESSAGE_H
#define PMCCTL_PRINT_MESSAGE_H

#include <stdbool.h>
#include <stdio.h>

#include "lib/text.h"

#define EXIT_USAGE 2

enum colour { PLAIN, BOLD, RED, GREEN, YELLOW };

/* Whether @out is a terminal that takes escape sequences. */
bool is_screen(FILE *out);
/* The sequence that changes to @colour. It is empty unless @out is a screen, and with NO_COLOR. */
const char *colour_code(FILE *out, enum colour colour);

/* Each of these prints one line that starts with "pmcctl: ". */
PRINTF_LIKE(1, 2) int pr_err(const char *format, ...);		/* returns EXIT_FAILURE */
PRINTF_LIKE(1, 2) int pr_usage_err(const char *format, ...);	/* returns EXIT_USAGE */
PRINTF_LIKE(1, 2) void pr_warn(const char *format, ...);		/* after "WARNING: " */
PRINTF_LIKE(1, 2) void pr_note(const char *format, ...);		/* after "note: " */
PRINTF_LIKE(1, 2) void pr_info(const char *format, ...);
/* These are pr_err() of upmc_error(), and of last_error(). */
int pr_lib_err(void);
int pr_last_err(void);

/* If a write to the stream has failed, these say so, once, and return EXIT_FAILURE. */
int flush_stream(FILE *stream);
int flush_output(void);

#endif
