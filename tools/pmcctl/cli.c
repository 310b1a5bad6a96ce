// SPDX-License-Identifier: GPL-2.0-only
/* Options, help and messages. */
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

static const struct flag {
	char letter;
	const char *name;
	const char *value;
	const char *help;
} flags[] = {
	{ 'e', "event", "EVENTS", "what to count, separated by commas; may be repeated" },
	{ 'a', "all-cpus", NULL, "count everything that every CPU does" },
	{ 'C', "cpu", "LIST", "count everything that these CPUs do, as in 0-3,6" },
	{ 'A', "no-aggr", NULL, "show each CPU, and not their sum" },
	{ 'm', "multiplex", NULL, "take turns on the hardware, in place of holding it" },
	{ 'h', "help", NULL, "show this help" },
};

#define NR_FLAGS (sizeof(flags) / sizeof(*flags))

int complain(const char *format, ...)
{
	char message[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	/* It may quote anything that was typed. */
	for (char *c = message; *c; c++)
		if ((unsigned char)*c < ' ' || *c == 0x7f)
			*c = '?';
	fprintf(stderr, "pmcctl: %s\n", message);
	return EXIT_FAILURE;
}

int complain_of_library(void)
{
	return complain("%s", upmc_error());
}

int flush_output(void)
{
	if (!fflush(stdout) && !ferror(stdout))
		return EXIT_SUCCESS;
	clearerr(stdout);
	return complain("cannot write the output: %m");
}

int with_device(int (*fn)(struct upmc_device *device, const struct options *options),
		const struct options *options)
{
	struct upmc_device *device = upmc_device_open();
	int status;

	if (!device)
		return complain_of_library();
	status = fn(device, options);
	upmc_device_close(device);
	return status;
}

static bool takes(const struct command *command, const struct flag *flag)
{
	return flag->letter == 'h' || strchr(command->flags, flag->letter);
}

static void print_help(const struct command *command)
{
	printf("usage: pmcctl %s %s\n\n%s\n\n", command->name, command->synopsis, command->details);
	for (const struct flag *flag = flags; flag < flags + NR_FLAGS; flag++) {
		char spelling[32];

		snprintf(spelling, sizeof(spelling), "-%c, --%s %s", flag->letter, flag->name,
			 flag->value ? flag->value : "");
		if (takes(command, flag))
			printf("  %-20s%s\n", spelling, flag->help);
	}
	printf("\nExample: %s\n", command->example);
}

static int misused(const struct command *command, const char *problem, const char *word)
{
	complain("%s '%s': see 'pmcctl %s --help'", problem, word, command->name);
	return EXIT_USAGE;
}

static int add_events(struct options *options, const char *events)
{
	char *joined;

	if (asprintf(&joined, "%s%s%s", options->events ? options->events : "",
		     options->events ? "," : "", events) < 0)
		return complain("out of memory");
	free(options->events);
	options->events = joined;
	return 0;
}

static void describe_flags(const struct command *command, char *letters, struct option *names)
{
	if (command->max_args == TAKES_COMMAND)
		*letters++ = '+';
	*letters++ = ':';
	for (const struct flag *flag = flags; flag < flags + NR_FLAGS; flag++) {
		if (!takes(command, flag))
			continue;
		*letters++ = flag->letter;
		if (flag->value)
			*letters++ = ':';
		*names++ = (struct option){
			.name = flag->name,
			.has_arg = flag->value ? required_argument : no_argument,
			.val = flag->letter,
		};
	}
}

#define GO_ON (-1)

/* Returns GO_ON, or the status to exit with. */
static int parse_options(const struct command *command, int argc, char **argv,
			 struct options *options)
{
	struct option names[NR_FLAGS + 1] = {};
	char letters[2 * NR_FLAGS + 3] = "";
	int letter;

	describe_flags(command, letters, names);
	while ((letter = getopt_long(argc, argv, letters, names, NULL)) != -1) {
		char short_form[] = { '-', (char)optopt, '\0' };

		switch (letter) {
		case 'e':
			if (add_events(options, optarg))
				return EXIT_FAILURE;
			break;
		case 'a':
			options->all_cpus = true;
			break;
		case 'C':
			options->cpus = optarg;
			break;
		case 'A':
			options->per_cpu = true;
			break;
		case 'm':
			options->multiplex = true;
			break;
		case 'h':
			print_help(command);
			return EXIT_SUCCESS;
		case ':':
			return misused(command, "a value is missing after", argv[optind - 1]);
		default:
			return misused(command, "unknown option",
				       optopt ? short_form : argv[optind - 1]);
		}
	}

	options->args = argv + optind;
	options->nr_args = argc - optind;
	if (options->nr_args < command->min_args)
		return misused(command, "a set's name is missing after", command->name);
	if (command->max_args != TAKES_COMMAND && options->nr_args > command->max_args)
		return misused(command, "unexpected argument", options->args[command->max_args]);
	return GO_ON;
}

int run_command(const struct command *command, int argc, char **argv)
{
	struct options options = {};
	int status = parse_options(command, argc, argv, &options);

	if (status == GO_ON)
		status = command->run(&options);
	free(options.events);
	return status;
}
