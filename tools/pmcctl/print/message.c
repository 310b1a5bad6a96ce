// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <upmc.h>

#include "lib/error.h"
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

static PRINTF_LIKE(3, 0)
void print_message(enum colour colour, const char *prefix, const char *format, va_list args)
{
	char message[1024], *rest = stpcpy(message, prefix);

	vsnprintf(rest, sizeof(message) - (size_t)(rest - message), format, args);
	/* A message may quote anything that was typed or read from a file. */
	make_printable(message);
	if (colour == PLAIN)
		fprintf(stderr, "pmcctl: %s\n", message);
	else
		fprintf(stderr, "pmcctl: %s%s%s\n", colour_code(stderr, colour), message,
			colour_code(stderr, PLAIN));
}

int pr_err(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message(PLAIN, "", format, args);
	va_end(args);
	return EXIT_FAILURE;
}

int pr_usage_err(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message(PLAIN, "", format, args);
	va_end(args);
	return EXIT_USAGE;
}

void pr_warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message(YELLOW, "WARNING: ", format, args);
	va_end(args);
}

void pr_note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message(PLAIN, "note: ", format, args);
	va_end(args);
}

void pr_info(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message(PLAIN, "", format, args);
	va_end(args);
}

int pr_lib_err(void)
{
	return pr_err("%s", upmc_error());
}

int pr_last_err(void)
{
	return pr_err("%s", last_error());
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
