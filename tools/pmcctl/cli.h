/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_CLI_H
#define PMCCTL_CLI_H

#include <stdbool.h>
#include <upmc.h>

#define EXIT_USAGE 2

/* Each flag means the same in every command that takes it. */
struct options {
	char *events;		/* every -e, joined */
	const char *cpus;	/* -C */
	bool all_cpus;		/* -a */
	bool per_cpu;		/* -A */
	bool multiplex;		/* -m */
	char **args;		/* what follows, ending in NULL */
	int nr_args;
};

struct command {
	const char *name;
	const char *summary;
	const char *synopsis;
	const char *details;
	const char *example;
	const char *flags;	/* the letters of those it takes */
	int min_args;
	int max_args;		/* or TAKES_COMMAND */
	int (*run)(const struct options *options);
};

/* The first argument and all after it are another program's. */
#define TAKES_COMMAND (-1)

extern const struct command stat_command, start_command, show_command, stop_command,
	list_command, doctor_command;

/* Parses @argv, where argv[0] is the command's name, and runs it. */
int run_command(const struct command *command, int argc, char **argv);

/* These print a line on standard error, and return EXIT_FAILURE. */
__attribute__((format(printf, 1, 2)))
int complain(const char *format, ...);
int complain_of_library(void);

/* Fails, once, if anything that was printed could not be written. */
int flush_output(void);

/* Opens /dev/pmc for @fn. */
int with_device(int (*fn)(struct upmc_device *device, const struct options *options),
		const struct options *options);

#endif
