/* SPDX-License-Identifier: GPL-2.0-only */
/* Getting results to where -o says. */
#ifndef PMCCTL_PRINT_OUTPUT_H
#define PMCCTL_PRINT_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

/* What the options that shape a command's results say. cli/options.h has their OPT_*(). */
struct output_options {
	const char *path;		/* -o; or NULL */
	unsigned int format;		/* an index of formats[] */
	unsigned int order;		/* enum order */
	unsigned int interval_ms;	/* -I; or 0 */
	bool histograms;
};

static inline bool has_output_options(const struct output_options *options)
{
	return options->path || options->format || options->order || options->interval_ms ||
	       options->histograms;
}

struct output {
	const char *path;	/* or NULL */
	FILE *standard;		/* used without a path, and if that fails at the end */
	bool is_live;

	/* While it is open. */
	FILE *stream;
	char *target;		/* the file that a draft will replace; or NULL */
	char *draft;		/* the draft's name, once it has one */
};

typedef void (*print_fn)(FILE *out, const void *data);

/* These complain, and return an exit status. */

/* Checks that the output can be written, and changes nothing. */
int output_prepare(struct output *output, const struct output_options *options, FILE *standard);
/* @print may be called twice. The last write closes the file. */
int output_write(struct output *output, print_fn print, const void *data, bool is_last);

/* For results that are written to output->stream as they come. */
int output_open(struct output *output);
/* An old file stays unless @is_whole, and all was written. */
int output_close(struct output *output, bool is_whole);

#endif
