// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl stat: count a command, or the CPUs while it runs. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "table.h"
#include "text.h"
#include "workload.h"

#define DEFAULT_EVENTS \
	"context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses"

static bool on_cpus(const struct options *options)
{
	return options->all_cpus || options->cpus;
}

/* The command is not running yet, so it would learn too late. Try them on ourselves. */
static bool groups_fit(struct upmc_device *device, const char *events)
{
	const struct upmc_set_opts opts = {
		.size = sizeof(opts),
		.flags = UPMC_SET_MULTIPLEX,
		.tid = getpid(),
	};
	struct upmc_set *trial;
	bool fit;

	if (!strchr(events, '{'))
		return true;
	trial = upmc_set_open(device, events, &opts);
	fit = trial;
	upmc_set_close(trial);
	return fit;
}

static struct upmc_set *open_set(struct upmc_device *device, const struct options *options,
				 pid_t pid)
{
	struct upmc_set_opts opts = { .size = sizeof(opts), .flags = UPMC_SET_MULTIPLEX };
	const char *events = options->events;

	if (on_cpus(options)) {
		opts.flags |= UPMC_SET_STOPPED;
		opts.cpus = options->cpus;
	} else {
		opts.flags |= UPMC_SET_INHERIT | UPMC_SET_ON_EXEC;
		opts.tid = pid;
	}
	if (!on_cpus(options) && events && !groups_fit(device, events))
		return NULL;
	/* Only what was asked for by name is worth an error. */
	if (!events) {
		opts.flags |= UPMC_SET_LENIENT;
		events = on_cpus(options) ? "cpu-clock," DEFAULT_EVENTS :
					    "task-clock," DEFAULT_EVENTS;
	}
	return upmc_set_open(device, events, &opts);
}

static void print_heading(const struct options *options)
{
	fputs("\n Performance counter stats for '", stderr);
	if (options->cpus)
		fprintf(stderr, "CPU(s) %s", options->cpus);
	else if (options->all_cpus)
		fputs("system wide", stderr);
	for (int i = 0; !on_cpus(options) && i < options->nr_args; i++) {
		char *word = format_text("%s%s", i ? " " : "", options->args[i]);

		fputs(make_printable(word), stderr);
		free(word);
	}
	fputs("':\n\n", stderr);
}

static int report(struct upmc_set *set, const struct options *options, double seconds)
{
	int counted;

	if (upmc_set_stop(set))
		return complain_of_library();
	print_heading(options);
	counted = print_table(stderr, set, options->per_cpu, print_estimate_row);
	if (counted < 0)
		return complain_of_library();
	fprintf(stderr, "\n%18.9f seconds time elapsed\n\n", seconds);
	if (!counted)
		return complain("nothing was counted: %s",
				"check that the CPUs are online, and run 'pmcctl doctor'");
	return fflush(stderr) || ferror(stderr) ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int measure(struct upmc_set *set, struct workload *workload, const struct options *options)
{
	double start = now_seconds();
	int status = workload_release(workload);
	int report_status;

	if (status)
		return status;
	status = workload_wait(workload);
	report_status = report(set, options, now_seconds() - start);
	return status ? status : report_status;
}

static int count(struct upmc_device *device, const struct options *options)
{
	struct workload workload;
	struct upmc_set *set;
	int status = workload_prepare(&workload, options->args);

	if (status)
		return status;
	set = open_set(device, options, workload.pid);
	if (!set || (on_cpus(options) && upmc_set_start(set))) {
		status = complain_of_library();
		workload_cancel(&workload);
	} else {
		status = measure(set, &workload, options);
	}
	upmc_set_close(set);
	return status;
}

static int run(const struct options *options)
{
	static char buffer[BUFSIZ];

	if (!on_cpus(options) && (options->per_cpu || !options->nr_args)) {
		complain("%s: see 'pmcctl stat --help'",
			 options->per_cpu ? "-A needs -a or -C" : "give a command to count, or -a");
		return EXIT_USAGE;
	}
	/* Whole lines, in case the command left a child that writes there too. */
	setvbuf(stderr, buffer, _IOLBF, sizeof(buffer));
	return with_device(count, options);
}

const struct command stat_command = {
	.name = "stat",
	.summary = "count a command, or whole CPUs",
	.synopsis = "[-e EVENTS] [-a | -C LIST] [-A] [--] [COMMAND...]",
	.details = "Counts COMMAND from its exec, with its threads and children. With -a or -C,\n"
		   "counts those CPUs while COMMAND runs, or until Ctrl-C. The counts go to\n"
		   "standard error, and the exit status is the command's.",
	.example = "pmcctl stat -e cycles,instructions:u make",
	.flags = "event all-cpus cpu no-aggr",
	.max_args = TAKES_COMMAND,
	.run = run,
};
