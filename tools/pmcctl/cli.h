/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_CLI_H
#define PMCCTL_CLI_H

#include <stdbool.h>
#include <stdio.h>
#include <upmc.h>

#include "options.h"

#define EXIT_USAGE 2

struct command {
	const char *name;
	const char *summary;
	const char *synopsis;
	const char *details;
	const char *example;
	const char *flags;	/* the long names of those it takes, with spaces between */
	const char *formats;	/* likewise, if it takes --format */
	const char *needs;	/* what an argument is */
	int min_args;
	int max_args;		/* or TAKES_COMMAND */
	bool command_after_dashes;
	int (*run)(const struct options *options);
};

/* The first argument and all after it are another program's. */
#define TAKES_COMMAND (-1)

extern const struct command func_command, span_command, region_command, stat_command,
	sample_command, start_command, show_command, stop_command, report_command, diff_command,
	list_command, doctor_command;

/* Parses @argv, where argv[0] is the command's name, and runs it. */
int run_command(const struct command *command, int argc, char **argv);

/* These print a line on standard error, and return EXIT_FAILURE. */
__attribute__((format(printf, 1, 2)))
int complain(const char *format, ...);
int complain_of_library(void);

/* These fail, once, if anything that was printed could not be written. */
int flush_stream(FILE *stream);
int flush_output(void);

/* Opens /dev/pmc for @fn. */
int with_device(int (*fn)(struct upmc_device *device, const struct options *options),
		const struct options *options);

#endif
