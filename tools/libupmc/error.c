// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <upmc.h>

#include "error.h"

static __thread char message[768];

const char *upmc_error(void)
{
	return message;
}

int upmc_fail(int err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	/* Quoted input must not drive a terminal, nor start a new line in a log. */
	for (char *c = message; *c; c++)
		if ((unsigned char)*c < ' ' || *c == 0x7f)
			*c = '?';
	errno = err;
	return -err;
}
