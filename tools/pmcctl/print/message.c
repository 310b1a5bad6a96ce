// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "message.h"

bool is_screen(FILE *out)
{
	const char *terminal = getenv("TERM");
	/* isatty() sets errno, which a caller may still need after printing a message. */
	int err = errno;
	bool is_terminal = isatty(fileno(out));

	errno = err;
	return is_terminal && terminal && *terminal && strcmp(terminal, "dumb") != 0;
}

const char *colour_code(FILE *out, enum colour colour)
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

void print_message(enum colour colour, const char *prefix, const char *format, ...)
{
	char message[1024], *rest = stpcpy(message, prefix);
	va_list args;

	va_start(args, format);
	vsnprintf(rest, sizeof(message) - (size_t)(rest - message), format, args);
	va_end(args);
	/* A message may quote anything that was typed or read from a file. */
	make_printable(message);
	if (colour == PLAIN)
		fprintf(stderr, "pmcctl: %s\n", message);
	else
		fprintf(stderr, "pmcctl: %s%s%s\n", colour_code(stderr, colour), message,
			colour_code(stderr, PLAIN));
}

int flush_stream(FILE *stream)
{
	if (!fflush(stream) && !ferror(stream))
		return EXIT_SUCCESS;
	clearerr(stream);
	return pr_err("cannot write the output: %m");
}

int flush_output(void)
{
	return flush_stream(stdout);
}
