// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "message.h"

bool is_screen(FILE *out)
{
	const char *terminal = getenv("TERM");
	/* Callers go on to look at it after a complaint. */
	int err = errno;
	bool is_terminal = isatty(fileno(out));

	errno = err;
	return is_terminal && terminal && *terminal && strcmp(terminal, "dumb") != 0;
}

const char *paint(FILE *out, enum colour colour)
{
	static const char *const codes[] = {
		[PLAIN] = "\033[m",
		[BOLD] = "\033[1m",
		[RED] = "\033[1;31m",
		[GREEN] = "\033[32m",
		[YELLOW] = "\033[33m",
	};
	const char *refusal = getenv("NO_COLOR");

	return is_screen(out) && !(refusal && *refusal) ? codes[colour] : "";
}
