// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl start, show and stop: sets and profiles that outlive the tool. */
#include <errno.h>
#include <stdlib.h>

#include "commands.h"
#include "profiles.h"
#include "prometheus.h"
#include "table.h"

static void print_cpu_list(const struct upmc_set *set)
{
	const char *separator = "";

	for (int cpu = upmc_set_next_cpu(set, -1); cpu >= 0; cpu = upmc_set_next_cpu(set, cpu)) {
		int first = cpu;

		while (upmc_set_next_cpu(set, cpu) == cpu + 1)
			cpu++;
		printf("%s%d", separator, first);
		if (cpu != first)
			printf("-%d", cpu);
		separator = ",";
	}
}

static void print_heading(const struct upmc_set *set)
{
	printf("%s: ", upmc_set_name(set));
	if (upmc_set_next_cpu(set, -1) >= 0) {
		fputs("CPU ", stdout);
		print_cpu_list(set);
	} else if (upmc_set_tid(set)) {
		printf("thread %d", upmc_set_tid(set));
	} else {
		fputs("one thread", stdout);
	}
	fputs(upmc_set_flags(set) & UPMC_SET_MULTIPLEX ? ", not pinned" : ", pinned", stdout);
	if (upmc_set_owner(set) == UPMC_OWNER_KERNEL)
		fputs(", owned by a module", stdout);
	else if (upmc_set_owner(set) == UPMC_OWNER_FILE)
		fputs(", owned by a running program", stdout);
	putchar('\n');
}

/* Returns a negative errno from the library on failure. */
static int print_set(struct upmc_set *set, const struct options *options)
{
	print_heading(set);
	return print_set_table(stdout, set, options->per_cpu);
}

static int start(struct upmc_device *device, const struct options *options)
{
	const struct upmc_set_opts opts = {
		.size = sizeof(opts),
		.flags = UPMC_SET_PERSIST | (options->multiplex ? UPMC_SET_MULTIPLEX : 0),
		.name = options->args[0],
		.cpus = options->cpus,
	};
	struct upmc_set *set = upmc_set_open(device, options->events, &opts);

	if (!set)
		return pr_lib_err();
	upmc_set_close(set);
	return EXIT_SUCCESS;
}

static int show_all(struct upmc_device *device, const struct options *options)
{
	struct upmc_set *set = NULL, *next;
	int status = EXIT_SUCCESS;
	bool any = false;

	while ((next = upmc_set_next(device, set))) {
		int err;

		if (any)
			putchar('\n');
		any = true;
		upmc_set_close(set);
		set = next;
		err = print_set(set, options);
		if (err == -ENOENT)
			puts("  (it has just ended)");
		else if (err < 0)
			status = pr_lib_err();
	}
	if (errno != ENOENT)
		status = pr_lib_err();
	else if (show_all_profiles(device, options, &any))
		status = EXIT_FAILURE;
	else if (!any)
		pr_info("there are no sets: make one with 'pmcctl start NAME -e EVENTS'");
	upmc_set_close(set);
	return status;
}

static int show_set(struct upmc_set *set, const struct options *options)
{
	return print_set(set, options) < 0 ? pr_lib_err() : EXIT_SUCCESS;
}

static int stop_set(struct upmc_set *set, const struct options *options)
{
	if (upmc_set_stop(set) || print_set(set, options) < 0)
		return pr_lib_err();
	if (flush_output())
		return pr_err("'%s' is stopped, and keeps its counts for another try",
			      options->args[0]);
	return upmc_set_remove(set) ? pr_lib_err() : EXIT_SUCCESS;
}

static int refuse_result_flags(void)
{
	return pr_usage_err("--format, --sort, --hist, -o and -I need the name of a profile");
}

/* Sets and profiles share their names, so at most one of the two applies. */
static int with_named(struct upmc_device *device, const struct options *options,
		      int (*on_set)(struct upmc_set *set, const struct options *options),
		      int (*on_profile)(struct upmc_profile *profile,
					const struct options *options))
{
	struct upmc_profile *profile = upmc_profile_find(device, options->args[0]);
	bool may_be_profile = !profile && errno == EPERM;
	struct upmc_set *set = profile ? NULL : upmc_set_find(device, options->args[0]);
	int status;

	if (profile)
		status = on_profile(profile, options);
	else if (set)
		status = shapes_results(options) ? refuse_result_flags() : on_set(set, options);
	else if (errno == ENOENT && may_be_profile)
		status = pr_err("%s; a profile would need CAP_SYS_ADMIN", upmc_error());
	else
		status = pr_lib_err();
	upmc_profile_close(profile);
	upmc_set_close(set);
	return status;
}

static int show(struct upmc_device *device, const struct options *options)
{
	if (options->format == FORMAT_PROMETHEUS && options->interval_ms)
		return pr_usage_err(
			"a scrape is of one moment: run the command again, in place of -I");
	if (options->format == FORMAT_PROMETHEUS)
		return show_for_prometheus(device, options);
	if (options->nr_args)
		return with_named(device, options, show_set, show_profile);
	return shapes_results(options) ? refuse_result_flags() : show_all(device, options);
}

static int stop(struct upmc_device *device, const struct options *options)
{
	return with_named(device, options, stop_set, stop_profile);
}

static int run_start(const struct options *options)
{
	if (options->events)
		return with_device(start, options);
	return pr_usage_err("say what to count, as in 'pmcctl start %s -e cycles'",
			    options->args[0]);
}

static int run_show(const struct options *options)
{
	return with_device(show, options);
}

static int run_stop(const struct options *options)
{
	return with_device(stop, options);
}

const struct command start_command = {
	.name = "start",
	.summary = "start a named set of counters, and leave it running",
	.synopsis = "NAME -e EVENTS [-a | -C LIST] [-m]",
	.details = "Counts on every CPU, or those of -C, until 'pmcctl stop NAME'. The events\n"
		   "hold their counters all the time, and are refused if they do not all fit.",
	.example = "pmcctl start nightly -e cycles,context-switches",
	.flags = "event all-cpus cpu multiplex",
	.needs = "a set's name",
	.min_args = 1,
	.max_args = 1,
	.run = run_start,
};

const struct command show_command = {
	.name = "show",
	.summary = "show one set or profile, or all of them",
	.synopsis = "[NAME] [OPTION...]",
	.details = "Shows counts so far, never scaled. Modules' sets and regions are included.\n"
		   "-A is for sets, --format prometheus and its -o for all, and the other\n"
		   "options for a profile.",
	.example = "pmcctl show nightly -A",
	.flags = "no-aggr " RESULT_FLAGS,
	.formats = "table json csv prometheus",
	.subject = SUBJECT_NAME,
	.max_args = 1,
	.run = run_show,
};

const struct command stop_command = {
	.name = "stop",
	.summary = "show a named set or profile for the last time, and remove it",
	.synopsis = "NAME [OPTION...]",
	.details = "Ends what 'pmcctl start' or --name made, once its counts are written out.\n"
		   "-A is for sets, and the other options for a profile.",
	.example = "pmcctl stop nightly",
	.flags = "no-aggr format output sort hist",
	.formats = "table json csv",
	.needs = "a set's name",
	.subject = SUBJECT_NAME,
	.min_args = 1,
	.max_args = 1,
	.run = run_stop,
};
