/* SPDX-License-Identifier: GPL-2.0-only */
/* Messages on standard error, and colour on a terminal. */
#ifndef PMCCTL_PRINT_MESSAGE_H
#define PMCCTL_PRINT_MESSAGE_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <upmc.h>

#include "lib/error.h"

#define EXIT_USAGE 2

enum colour { PLAIN, BOLD, RED, GREEN, YELLOW };

/* Whether @out is a terminal that takes escape sequences. */
bool is_screen(FILE *out);
/* The sequence that changes to @colour. It is empty unless @out is a screen, and with NO_COLOR. */
const char *colour_code(FILE *out, enum colour colour);

/* Prints one line that starts with "pmcctl: ". */
PRINTF_LIKE(3, 4)
void print_message(enum colour colour, const char *prefix, const char *format, ...);

#define pr_info(...)		print_message(PLAIN, "", __VA_ARGS__)
#define pr_note(...)		print_message(PLAIN, "note: ", __VA_ARGS__)
#define pr_warn(...)		print_message(YELLOW, "WARNING: ", __VA_ARGS__)
/* These have the exit status as their value. */
#define pr_err(...)		({ pr_info(__VA_ARGS__); EXIT_FAILURE; })
#define pr_usage_err(...)	({ pr_info(__VA_ARGS__); EXIT_USAGE; })
#define pr_lib_err()		pr_err("%s", upmc_error())
#define pr_last_err()		pr_err("%s", last_error())

/* If a write to the stream has failed, these say so, once, and return EXIT_FAILURE. */
int flush_stream(FILE *stream);
int flush_output(void);

#endif
