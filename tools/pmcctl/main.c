// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "workload.h"

static const struct command *const commands[] = {
	&func_command, &span_command, &region_command, &stat_command, &sample_command,
	&start_command, &show_command, &stop_command, &report_command, &diff_command,
	&list_command, &doctor_command, NULL,
};

static void print_usage(FILE *out)
{
	fputs("usage: pmcctl COMMAND [OPTION...]\n\n", out);
	for (const struct command *const *command = commands; *command; command++)
		fprintf(out, "  %-8s%s\n", (*command)->name, (*command)->summary);
	fputs("\n'pmcctl COMMAND --help' tells more.\n", out);
}

static int dispatch(int argc, char **argv)
{
	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
		print_usage(stdout);
		return EXIT_SUCCESS;
	}
	if (!strcmp(argv[1], "--version")) {
		puts("pmcctl " PMC_VERSION);
		return EXIT_SUCCESS;
	}
	for (const struct command *const *command = commands; *command; command++)
		if (!strcmp(argv[1], (*command)->name))
			return run_command(*command, argc - 1, argv + 1);
	complain("unknown command '%s': see 'pmcctl --help'", argv[1]);
	return EXIT_USAGE;
}

int main(int argc, char **argv)
{
	sigset_t pipe_only;
	int status;

	/* A closed pipe is then an error like a full disk, and no command is left without us. */
	sigemptyset(&pipe_only);
	sigaddset(&pipe_only, SIGPIPE);
	workload_hold(&pipe_only);
	status = dispatch(argc, argv);
	return flush_output() && !status ? EXIT_FAILURE : status;
}
