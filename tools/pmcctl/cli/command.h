/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_CLI_COMMAND_H
#define PMCCTL_CLI_COMMAND_H

#include <stdbool.h>
#include <stdio.h>
#include <upmc.h>

#include "options.h"
#include "print/message.h"

/* What a command's arguments are, for completion. */
enum subject {
	SUBJECT_NONE,
	SUBJECT_EVENT,
	SUBJECT_FILE,
	SUBJECT_FUNCTION,
	SUBJECT_NAME,		/* of a set or a profile */
	SUBJECT_REGION,
	SUBJECT_TRACEPOINT,
};

struct command {
	const char *name;
	const char *summary;
	const char *synopsis;
	const char *details;
	const char *example;
	const char *flags;	/* the long names of those it takes, with spaces between */
	const char *formats;	/* likewise, if it takes --format */
	const char *needs;	/* what an argument is */
	enum subject subject;
	int min_args;
	int max_args;		/* or TAKES_COMMAND */
	bool command_after_dashes;
	int (*run)(const struct options *options);
};

/* The first argument and all after it are another program's. */
#define TAKES_COMMAND (-1)

bool takes_flag(const struct command *command, const struct flag *flag);
void print_help(const struct command *command);

/* Parses @argv, where argv[0] is the command's name, and runs it. */
int run_command(const struct command *command, int argc, char **argv);

/* Complains, and returns NULL. It also remarks on a module of another release. */
struct upmc_device *open_device(void);
/* The same, for the duration of @fn. */
int with_device(int (*fn)(struct upmc_device *device, const struct options *options),
		const struct options *options);

#endif
