/* SPDX-License-Identifier: GPL-2.0-only */
/* Readers of what the tool writes. They share no code with it. */
#ifndef FUZZ_SYNTAX_H
#define FUZZ_SYNTAX_H

#include <stdbool.h>

/* UTF-8, without control characters other than those in @allowed. */
bool is_printable(const char *text, const char *allowed);

/* Moves @text to the separator or line end after the field. Returns that, to be freed. */
char *take_csv_field(const char **text, const char *separator);
/* Lines of as many fields each, separated by commas. */
void expect_csv(const char *text);

/* Any number of objects. */
void expect_json(const char *text);

#endif
