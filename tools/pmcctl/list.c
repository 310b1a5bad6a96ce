// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl list: the events and functions that the kernel really accepts here. */
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "resolve.h"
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

static void print_name(const char *name, const char *kind, struct listing *listing)
{
	printf("%-40s %s\n", name, kind);
	listing->any = true;
}

static int print_if_matching(const char *name, const char *kind, void *data)
{
	struct listing *listing = data;

	if (matches(listing->pattern, name, kind))
		print_name(name, kind, listing);
	return 0;
}

/* Returns 0 if the module takes it, or the library's error. */
static int try_event(struct upmc_device *device, const struct upmc_event *event)
{
	/* Stopped, so that it takes no counter from anyone. */
	struct upmc_set_opts opts = { .size = sizeof(opts), .flags = UPMC_SET_STOPPED };
	struct upmc_set *set = NULL;

	if (!event->cpus) {
		opts.tid = getpid();
		set = upmc_set_open_events(device, &event, 1, &opts);
	}
	/* Some PMUs count only on CPUs, and have no cpumask to say so. */
	if (event->cpus || (!set && errno == EOPNOTSUPP && !(event->flags & UPMC_EVENT_CORE))) {
		opts.tid = 0;
		opts.cpus = event->cpus && *event->cpus ? event->cpus : NULL;
		set = upmc_set_open_events(device, &event, 1, &opts);
	}
	upmc_set_close(set);
	return set ? 0 : -errno;
}

static int print_if_countable(const char *name, const char *kind, void *data)
{
	struct listing *listing = data;
	unsigned int nr, nr_good = 0;
	bool good[UPMC_MAX_LIST];
	struct upmc_events *events;
	int err = 0;

	if (!matches(listing->pattern, name, kind))
		return 0;
	/* One that needs a parameter, say, cannot be counted as it stands. */
	events = upmc_events_parse(name);
	nr = events ? upmc_events_count(events) : 0;
	for (unsigned int i = 0; !err && i < nr; i++) {
		err = try_event(listing->device, upmc_events_get(events, i));
		good[i] = !err;
		nr_good += good[i];
		err = err == -EOPNOTSUPP ? 0 : err;
	}
	if (!err && nr && nr_good == nr)
		print_name(name, kind, listing);
	/* Only some core types have it. */
	for (unsigned int i = 0; !err && nr_good < nr && i < nr; i++)
		if (good[i])
			print_name(upmc_events_get(events, i)->name, kind, listing);
	upmc_events_free(events);
	return err;
}

static int print_events(struct upmc_device *device, const struct options *options)
{
	struct listing listing = { .device = device, .pattern = options->args[0] };

	if (upmc_walk_generic_events(print_if_countable, &listing) ||
	    upmc_walk_pmu_events(print_if_countable, &listing))
		return complain_of_library();
	if (!listing.pattern) {
		fflush(stdout);
		fputs("\nAlso: raw codes (rNNN), PMU/term=N/, 'pmcctl list vendor' and ", stderr);
		fputs("'pmcctl list tracepoint'.\n", stderr);
		return EXIT_SUCCESS;
	}

	if (upmc_walk_vendor_events(print_if_countable, &listing) &&
	    (errno != ELIBACC || !listing.any))
		complain_of_library();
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
	if (options->events && (options->functions || options->nr_args)) {
		complain("--resolve takes one list, and nothing else: %s",
			 "quote it if it has spaces or braces");
		return EXIT_USAGE;
	}
	if (options->events)
		return print_resolved(options->events);
	return options->functions ? print_functions(options) : with_device(print_events, options);
}

const struct command list_command = {
	.name = "list",
	.summary = "list the events that this machine can count, or its functions",
	.synopsis = "[PATTERN] | --resolve EVENTS | --functions [TARGET]",
	.details = "Tries each generic event, and each that a PMU names. PATTERN is part of a\n"
		   "name, a glob, or a kind: hardware, cache, software, pmu, vendor or\n"
		   "tracepoint. With it, the last two are shown too. A TARGET is as for\n"
		   "'pmcctl func'.",
	.example = "pmcctl list 'sched:*'",
	.flags = "resolve functions",
	.max_args = 1,
	.run = run,
};
