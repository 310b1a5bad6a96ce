// SPDX-License-Identifier: GPL-2.0-only
/* Command lines, help and messages. */
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "lib/text.h"
#include "print/message.h"

/* What getopt_long() returns for a flag that has no letter: this and its index. */
#define FIRST_LONG_ONLY 256

struct upmc_device *open_device(void)
{
	struct upmc_device *device = upmc_device_open();
	const char *version = device ? upmc_device_version(device) : NULL;

	if (!device)
		pr_lib_err();
	else if (strcmp(version, PMC_VERSION) != 0)
		pr_note("kpmc is %s, but pmcctl is " PMC_VERSION ": %s", version,
			strverscmp(version, PMC_VERSION) < 0 ?
			"for all that it can do, install that kpmc and reload it" :
			"it works, but lacks what is new");
	return device;
}

int with_device(int (*fn)(struct upmc_device *device, const struct options *options),
		const struct options *options)
{
	struct upmc_device *device = open_device();
	int status;

	if (!device)
		return EXIT_FAILURE;
	status = fn(device, options);
	upmc_device_close(device);
	return status;
}

static bool has_word(const char *words, const char *word)
{
	size_t len = strlen(word);

	for (const char *at = words; (at = strstr(at, word)); at += len)
		if ((at == words || at[-1] == ' ') && (!at[len] || at[len] == ' '))
			return true;
	return false;
}

bool takes_flag(const struct command *command, const struct flag *flag)
{
	return has_word(command->flags, flag->name);
}

static void print_flag(char letter, const char *name, const char *value, const char *help)
{
	char spelling[32];

	snprintf(spelling, sizeof(spelling), "--%s %s", name, value ? value : "");
	if (letter)
		printf("  -%c, %-23s%s\n", letter, spelling, help);
	else
		printf("      %-23s%s\n", spelling, help);
}

void print_help(const struct command *command)
{
	printf("usage: pmcctl %s %s\n\n%s\n\n", command->name, command->synopsis, command->details);
	for (const struct flag *flag = flags; flag < flags + NR_FLAGS; flag++)
		if (takes_flag(command, flag))
			print_flag(flag->letter, flag->name, flag->value,
				   flag->help ?: command->formats);
	print_flag('h', "help", NULL, "show this help");
	printf("\nExample: %s\n", command->example);
}

static int misused(const struct command *command, const char *problem, const char *word)
{
	return pr_usage_err("%s '%s': see 'pmcctl %s --help'", problem, word, command->name);
}

static int code_of(const struct flag *flag)
{
	return flag->letter ? flag->letter : FIRST_LONG_ONLY + (int)(flag - flags);
}

static void describe_flags(const struct command *command, char *letters, struct option *names)
{
	letters = stpcpy(letters, command->max_args == TAKES_COMMAND ? "+:h" : ":h");
	*names++ = (struct option){ .name = "help", .val = 'h' };
	for (const struct flag *flag = flags; flag < flags + NR_FLAGS; flag++) {
		if (!takes_flag(command, flag))
			continue;
		if (flag->letter)
			*letters++ = flag->letter;
		if (flag->letter && flag->value)
			*letters++ = ':';
		*names++ = (struct option){
			.name = flag->name,
			.has_arg = flag->value ? required_argument : no_argument,
			.val = code_of(flag),
		};
	}
}

#define GO_ON (-1)

/* These return GO_ON, or the status to exit with. */
static int take_flag(const struct command *command, int code, const char *word,
		     struct options *options)
{
	const char short_form[] = { '-', (char)optopt, '\0' };

	for (const struct flag *flag = flags; flag < flags + NR_FLAGS; flag++) {
		const char *wanted;

		if (code != code_of(flag))
			continue;
		wanted = flag->parse(optarg, (char *)options + flag->offset);
		if (!wanted)
			return GO_ON;
		return pr_usage_err("--%s takes %s, not '%s'", flag->name, wanted, optarg);
	}
	if (code == 'h') {
		print_help(command);
		return EXIT_SUCCESS;
	}
	if (code == ':')
		return misused(command, "a value is missing after", word);
	return misused(command, "unknown option",
		       optopt && optopt < FIRST_LONG_ONLY ? short_form : word);
}

static int check_args(const struct command *command, const struct options *options)
{
	if (options->format && !has_word(command->formats, format_names[options->format]))
		return pr_usage_err("'pmcctl %s' has no format %s: choose from %s", command->name,
				    format_names[options->format], command->formats);
	if (options->nr_args < command->min_args)
		return pr_usage_err("%s is missing after '%s': see 'pmcctl %s --help'",
				    command->needs,
				    options->nr_args ? options->args[0] : command->name,
				    command->name);
	if (command->max_args != TAKES_COMMAND && options->nr_args > command->max_args)
		return misused(command, "unexpected argument", options->args[command->max_args]);
	return GO_ON;
}

static int parse_options(const struct command *command, int argc, char **argv,
			 struct options *options)
{
	struct option names[NR_FLAGS + 2] = {};
	char letters[2 * NR_FLAGS + 4] = "";
	int code;

	options->command = argv + argc;
	for (int i = 1; command->command_after_dashes && i < argc; i++) {
		if (!strcmp(argv[i], "--")) {
			options->command = argv + i + 1;
			argv[i] = NULL;
			argc = i;
		}
	}

	describe_flags(command, letters, names);
	while ((code = getopt_long(argc, argv, letters, names, NULL)) != -1) {
		int status = take_flag(command, code, argv[optind - 1], options);

		if (status != GO_ON)
			return status;
	}
	options->args = argv + optind;
	options->nr_args = argc - optind;
	return check_args(command, options);
}

int run_command(const struct command *command, int argc, char **argv)
{
	struct options options = {};
	int status = parse_options(command, argc, argv, &options);

	if (status == GO_ON)
		status = command->run(&options);
	free_options(&options);
	return status;
}
