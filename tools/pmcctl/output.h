/* SPDX-License-Identifier: GPL-2.0-only */
/* Getting results to where -o says. */
#ifndef PMCCTL_OUTPUT_H
#define PMCCTL_OUTPUT_H

#include <stdio.h>

#include "cli.h"

struct output {
	const char *path;	/* or NULL */
	FILE *standard;		/* used without a path, and if that fails at the end */
	FILE *stream;		/* of a file that is not replaced */
	bool is_live;
};

typedef void (*print_fn)(FILE *out, const void *data);

/* These complain, and return an exit status. */

/* Checks that the output can be written, and changes nothing. */
int output_prepare(struct output *output, const struct options *options, FILE *standard);
/* @print may be called twice. The last write closes the file. */
int output_write(struct output *output, print_fn print, const void *data, bool is_last);

#endif
