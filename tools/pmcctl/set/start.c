// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl start: a named set that goes on counting after the tool has exited. */
#include <stdlib.h>

#include "print/message.h"
#include "run/device.h"
#include "run/scope.h"

static struct start_options {
	char *events;
	struct scope scope;
	bool multiplex;
} options;

static const struct cli_option start_options[] = {
	OPT_EVENTS(&options.events),
	OPT_ALL_CPUS(&options.scope),
	OPT_CPUS(&options.scope),
	OPT_BOOL('m', "multiplex", &options.multiplex,
		 "take turns on the hardware, in place of holding it"),
	{},
};

static int start(struct upmc_device *device, const struct args *args)
{
	const struct upmc_set_opts opts = {
		.size = sizeof(opts),
		.flags = UPMC_SET_PERSIST | (options.multiplex ? UPMC_SET_MULTIPLEX : 0),
		.name = args->words[0],
		.cpus = options.scope.cpus,
	};
	struct upmc_set *set = upmc_set_open(device, options.events, &opts);

	if (!set)
		return pr_lib_err();
	upmc_set_close(set);
	return EXIT_SUCCESS;
}

static int run_start(const struct args *args)
{
	if (options.events)
		return with_device(start, args);
	return pr_usage_err("say what to count, as in 'pmcctl start %s -e cycles'",
			    args->words[0]);
}

const struct command start_command = {
	.name = "start",
	.summary = "start a named set of counters, and leave it running",
	.synopsis = "NAME -e EVENTS [-a | -C LIST] [-m]",
	.details = "Counts on every CPU, or those of -C, until 'pmcctl stop NAME'. The events\n"
		   "hold their counters all the time, and are refused if they do not all fit.",
	.example = "pmcctl start nightly -e cycles,context-switches",
	.options = start_options,
	.needs = "a set's name",
	.min_args = 1,
	.max_args = 1,
	.run = run_start,
};
