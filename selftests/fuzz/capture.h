/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tool prints. */
#ifndef FUZZ_CAPTURE_H
#define FUZZ_CAPTURE_H

#include "cli/command.h"

/* The texts last until the next capture begins. */
struct printed {
	int status;
	char *out, *err;
};

void begin_capture(void);
/* Expects both to be fit for a terminal, and a failure to have been explained. */
struct printed end_capture(int status);
/* The same for a function that leaves its reason in last_error(). */
struct printed end_capture_err(int failed);

#define WORDS(...) ((char *[]){ __VA_ARGS__, NULL })

/* As main() would. @words start with the command's name, and end in NULL. */
struct printed run_captured(const struct command *command, char **words);

#endif
