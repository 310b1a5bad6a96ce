// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl stat: count a command, running tasks, or CPUs. */
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "print/message.h"
#include "print/stat.h"
#include "run/device.h"
#include "run/watch.h"
#include "view.h"

#define DEFAULT_EVENTS \
	"context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses"

static struct stat_options {
	char *events;
	struct scope scope;
	bool per_cpu;
	struct output_options output;
	unsigned int repeat;
	struct stat_style style;
} options;

static const struct cli_option stat_options[] = {
	OPT_EVENTS(&options.events),
	OPT_ALL_CPUS(&options.scope),
	OPT_CPUS(&options.scope),
	OPT_NO_AGGR(&options.per_cpu),
	OPT_PIDS(&options.scope),
	OPT_TIDS(&options.scope),
	OPT_FORMAT(&options.output),
	OPT_OUTPUT(&options.output),
	OPT_MILLISECONDS('I', "interval-print", "MS", &options.output.interval_ms,
			 "show the counts of every MS milliseconds"),
	OPT_COUNT('r', "repeat", "N", &options.repeat,
		  "run COMMAND so many times, and show the mean and its error"),
	OPT_SEPARATOR('x', "field-separator", "SEP", &options.style.separator,
		      "write CSV, with SEP between the fields"),
	OPT_BOOL('j', "json-output", &options.style.json_lines, "write a JSON object on each line"),
	{},
};

struct stat_run {
	char **command;		/* ends in NULL, and may be empty */
	struct evlist evlist;
	struct counts counts;
	struct output output;
	struct workload workload;
	double start;		/* of the run */
	unsigned int nr_views;
	bool has_counted;
	bool has_failed;	/* to read or to write */
};

static void print_view(FILE *out, const void *data)
{
	const struct stat_run *run = data;
	struct stat_view shown;

	view_of_counts(&shown, &run->counts, run->command);
	shown.is_repeated = options.repeat > 1;
	shown.is_interval = options.output.interval_ms;
	if (options.output.format == FORMAT_JSON)
		shown.machine = *this_machine();
	if (shown.nr_runs)
		print_stat(out, &shown, &options.style, !run->nr_views);
	else
		print_stat_lines(out, &shown, &options.style);
	free_stat_view(&shown);
}

static int view(struct stat_run *run, bool is_last)
{
	run->has_counted |= counts_any_value(&run->counts);
	run->has_failed |= output_write(&run->output, print_view, run, is_last);
	run->nr_views++;
	return run->has_failed;
}

/* Ends a run or an interval at @now. */
static int take_counts(struct stat_run *run, double now)
{
	struct counts *counts = &run->counts;
	double since = options.output.interval_ms ? counts->time : 0;

	if (options.output.interval_ms)
		counts_clear(counts);
	counts->time = now - run->start;
	series_add(&counts->elapsed, counts->time - since);
	run->has_failed |= counts_add_run(counts, &run->evlist);
	return run->has_failed;
}

static int view_interval(void *data)
{
	return take_counts(data, now_seconds()) || view(data, false);
}

/* Whether an event is unsupported where it matters. A core type outside -C does not. */
static bool is_missing(const struct stat_run *run, const bool *supported, unsigned int index)
{
	const struct upmc_event *event = upmc_events_get(run->evlist.events, index);
	bool is_due = !options.scope.cpus, has_other = false;
	const struct upmc_set *set = run->evlist.batches[0].set;

	for (int cpu = upmc_set_next_cpu(set, -1); cpu >= 0; cpu = upmc_set_next_cpu(set, cpu))
		is_due |= upmc_event_counts_on(event, cpu);
	for (unsigned int i = 0; i < upmc_events_count(run->evlist.events); i++)
		has_other |= supported[i] &&
			     upmc_events_get(run->evlist.events, i)->item == event->item;
	return !supported[index] && (is_due || !has_other);
}

/* Refuses before the command runs if a group is not whole, or nothing can be counted. */
static int check_support(struct stat_run *run, const bool *supported)
{
	unsigned int nr = upmc_events_count(run->evlist.events);
	const struct upmc_event *first_missing = NULL;
	bool any = false;

	for (unsigned int i = 0; i < nr; i++) {
		const struct upmc_event *event = upmc_events_get(run->evlist.events, i);

		any |= supported[i];
		if (supported[i] || !is_missing(run, supported, i))
			continue;
		if (event->group)
			return pr_err("a group is counted whole or not at all: %s",
				      evlist_why_unsupported(&run->evlist, event));
		first_missing = first_missing ? first_missing : event;
	}
	if (!any) {
		/* Scripts expect their lines all the same. */
		if (!counts_add_run(&run->counts, &run->evlist))
			output_write(&run->output, print_view, run, true);
		return pr_err("nothing can be counted: %s",
			      evlist_why_unsupported(&run->evlist, first_missing));
	}
	/* Of the default events, only a missing cycles gets a note. */
	if (!first_missing ||
	    (!options.events && strcmp(first_missing->item_name, "cycles") != 0))
		return 0;
	/* Keep the note out of CSV or JSON that a script reads from standard error. */
	if (prints_table(&options.style) || options.output.path)
		pr_note("%s", evlist_why_unsupported(&run->evlist, first_missing));
	return 0;
}

static int begin_first_run(struct stat_run *run)
{
	bool *supported = xcalloc(upmc_events_count(run->evlist.events), sizeof(*supported));
	int status;

	counts_init(&run->counts, &run->evlist, options.per_cpu);
	status = evlist_find_supported(&run->evlist, supported) ?: check_support(run, supported);
	free(supported);
	return status;
}

static double seconds_between(struct timeval from, struct timeval to)
{
	return (double)(to.tv_sec - from.tv_sec) + (double)(to.tv_usec - from.tv_usec) / 1e6;
}

/* Returns the workload's status. */
static int measure(struct stat_run *run)
{
	const struct watch watch = {
		.scope = &options.scope,
		.interval_ms = options.output.interval_ms,
		.on_interval = view_interval,
		.data = run,
	};
	struct rusage before, after;
	double end;
	int status;

	getrusage(RUSAGE_CHILDREN, &before);
	status = watch_workload(&run->workload, &watch);
	end = now_seconds();
	run->has_failed |= evlist_stop(&run->evlist);
	if (!run->has_failed)
		take_counts(run, end);
	if (status == WORKLOAD_RUNS)
		return workload_wait(&run->workload);

	getrusage(RUSAGE_CHILDREN, &after);
	if (!counts_cpus(&options.scope) && !counts_running_tasks(&options.scope)) {
		series_add(&run->counts.user, seconds_between(before.ru_utime, after.ru_utime));
		series_add(&run->counts.system, seconds_between(before.ru_stime, after.ru_stime));
	}
	return status;
}

/* Returns non-zero if the command could not be started. Its own status goes to @outcome. */
static int run_once(struct stat_run *run, int *outcome)
{
	int status = workload_prepare(&run->workload, run->command);

	if (status)
		return status;
	status = evlist_open(&run->evlist, run->workload.pid);
	if (!status && !run->counts.lines)
		status = begin_first_run(run);
	status = status ?: evlist_start(&run->evlist);
	run->start = now_seconds();
	if (status)
		workload_cancel(&run->workload);
	status = status ?: workload_release(&run->workload);
	if (!status)
		*outcome = measure(run);
	evlist_close(&run->evlist);
	return status;
}

static int count(struct stat_run *run)
{
	int status = 0, first_outcome = 0;

	/* A run that fails is counted like any other, but a signal ends the series. */
	do {
		int outcome = 0;

		status = run_once(run, &outcome);
		first_outcome = first_outcome ?: outcome;
	} while (!status && !run->has_failed && !run->workload.was_signalled &&
		 run->counts.elapsed.nr < options.repeat);

	if (run->counts.elapsed.nr && !run->has_failed && !view(run, true) && !run->has_counted)
		run->has_failed = pr_err("nothing was counted: %s",
					 "see that the CPUs are online, and run 'pmcctl doctor'");
	return first_outcome ?: status ?: run->has_failed;
}

static int count_with(struct upmc_device *device, const struct args *args)
{
	const char *defaults = counts_cpus(&options.scope) ? "cpu-clock," DEFAULT_EVENTS :
						      "task-clock," DEFAULT_EVENTS;
	struct upmc_events *events = upmc_events_parse(options.events ?: defaults);
	struct stat_run run = {
		.command = args->words,
		.evlist = { .device = device, .scope = &options.scope, .events = events },
	};
	int status = events ? output_prepare(&run.output, &options.output, stderr) ?: count(&run) :
			      pr_lib_err();

	counts_free(&run.counts);
	upmc_events_free(events);
	return status;
}

static const char *find_misuse(const struct args *args)
{
	const char *misuse = find_scope_misuse(&options.scope, args->nr);

	if (misuse)
		return misuse;
	if (options.per_cpu && !counts_cpus(&options.scope))
		return "-A needs -a or -C";
	if (options.repeat > 1 && !args->nr)
		return "-r needs a command to repeat";
	if (options.repeat > 1 && options.output.interval_ms)
		return "-r gives a mean of runs, and -I intervals of one: choose one";
	if (!!options.style.separator + options.style.json_lines + !!options.output.format > 1)
		return "-x, -j and --format are three ways to write: choose one";
	return NULL;
}

static int run_stat(const struct args *args)
{
	static char buffer[BUFSIZ];
	const char *misuse = find_misuse(args);

	if (misuse)
		return pr_usage_err("%s: see 'pmcctl stat --help'", misuse);
	options.style.format = options.output.format;
	/* Write whole lines, in case the command writes to standard error too. */
	setvbuf(stderr, buffer, _IOLBF, sizeof(buffer));
	return with_device(count_with, args);
}

const struct command stat_command = {
	.name = "stat",
	.summary = "count a command, running tasks, or whole CPUs",
	.synopsis = "[OPTION...] [--] [COMMAND...]",
	.details = "Counts COMMAND from its exec, with its threads and children. With -a, -C, -p\n"
		   "or -t, counts those while COMMAND runs, or until Ctrl-C or their end. The\n"
		   "counts go to standard error, in perf stat's columns. The exit status is the\n"
		   "command's.",
	.example = "pmcctl stat -r 5 -e cycles,instructions:u make",
	.options = stat_options,
	.prints = PRINTS_STAT,
	.max_args = TAKES_COMMAND,
	.run = run_stat,
};
