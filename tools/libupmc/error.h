/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_ERROR_H
#define UPMC_ERROR_H

#include <errno.h>

/* Sets errno to @err and the text of upmc_error(), and returns -@err. */
__attribute__((format(printf, 2, 3)))
int upmc_fail(int err, const char *format, ...);

static inline int upmc_no_memory(void)
{
	upmc_fail(ENOMEM, "out of memory");
	return -ENOMEM;
}

/* How much of a caller's text is quoted in a message. */
#define UPMC_QUOTE_MAX 100

#endif
