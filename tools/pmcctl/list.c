// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl list: the events and functions that the kernel really accepts here. */
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "targets.h"
#include "text.h"

struct listing {
	struct upmc_device *device;
	const char *pattern;	/* or NULL */
	bool any;
};

static bool matches(const char *pattern, const char *name, const char *kind)
{
	return !pattern || !strcasecmp(pattern, kind) || strcasestr(name, pattern) ||
	       !fnmatch(pattern, name, FNM_CASEFOLD);
}

static int print_if_matching(const char *name, const char *kind, void *data)
{
	struct listing *listing = data;

	if (matches(listing->pattern, name, kind)) {
		printf("%-40s %s\n", name, kind);
		listing->any = true;
	}
	return 0;
}

static int print_if_countable(const char *name, const char *kind, void *data)
{
	/* Stopped, so that it takes no counter from anyone. */
	const struct upmc_set_opts opts = {
		.size = sizeof(opts),
		.flags = UPMC_SET_STOPPED,
		.tid = getpid(),
	};
	const struct listing *listing = data;
	struct upmc_set *set;

	if (!matches(listing->pattern, name, kind))
		return 0;
	set = upmc_set_open(listing->device, name, &opts);
	if (!set)
		return errno == EOPNOTSUPP ? 0 : -errno;
	upmc_set_close(set);
	return print_if_matching(name, kind, data);
}

static int print_events(struct upmc_device *device, const struct options *options)
{
	struct listing listing = { .device = device, .pattern = options->args[0] };

	if (upmc_walk_generic_events(print_if_countable, &listing))
		return complain_of_library();
	if (!listing.pattern) {
		fflush(stdout);
		fputs("\nAlso: raw codes (rNNN), PMU/config=N/, and 'pmcctl list tracepoint'.\n",
		      stderr);
		return EXIT_SUCCESS;
	}

	if (upmc_walk_tracepoints(print_if_matching, &listing))
		complain_of_library();
	if (!listing.any)
		return complain("this machine counts nothing like '%s': try 'pmcctl list'",
				listing.pattern);
	return EXIT_SUCCESS;
}

/* Each line can be given to "pmcctl func" as it is. */
static void print_chosen(const struct symbols *symbols)
{
	for_each_symbol(symbols, symbol) {
		const char *place = symbols->path ? symbols->path : symbol->module;
		char *line;

		if (!symbol->chosen)
			continue;
		line = format_text("%s%s%s", place, *place ? ":" : "", symbol->name);
		puts(make_printable(line));
		free(line);
	}
}

static int print_functions(const struct options *options)
{
	static char *const everything[] = { "*" };
	struct targets targets = {};
	int status = choose_functions(&targets, options->nr_args ? options->args : everything, 1);

	if (!status && targets.kernel.nr)
		targets.nr_skipped += drop_forbidden(&targets.kernel);
	if (!status) {
		print_chosen(&targets.kernel);
		for (size_t i = 0; i < targets.nr_files; i++)
			print_chosen(&targets.files[i]);
		status = flush_output();
	}
	if (!status && targets.nr_skipped)
		complain("note: left out %zu that cannot be probed", targets.nr_skipped);
	free_targets(&targets);
	return status;
}

static int run(const struct options *options)
{
	return options->functions ? print_functions(options) : with_device(print_events, options);
}

const struct command list_command = {
	.name = "list",
	.summary = "list the events that this machine can count, or its functions",
	.synopsis = "[PATTERN] | --functions [TARGET]",
	.details = "Tries each generic event. PATTERN is part of a name, a glob, or a kind:\n"
		   "hardware, cache, software or tracepoint. With it, tracepoints are shown too.\n"
		   "A TARGET is as for 'pmcctl func', and usually a glob.",
	.example = "pmcctl list 'sched:*'",
	.flags = "functions",
	.max_args = 1,
	.run = run,
};
