// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl list: the events and functions that the kernel really accepts here. */
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "lib/text.h"
#include "resolve.h"
#include "run/device.h"
#include "symbols/targets.h"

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

static int print_name(const char *name, const char *kind, void *data)
{
	struct listing *listing = data;

	printf("%-40s %s\n", name, kind);
	listing->any = true;
	return 0;
}

static int print_if_matching(const char *name, const char *kind, void *data)
{
	struct listing *listing = data;

	return matches(listing->pattern, name, kind) ? print_name(name, kind, listing) : 0;
}

static int print_if_countable(const char *name, const char *kind, void *data)
{
	struct listing *listing = data;

	if (!matches(listing->pattern, name, kind))
		return 0;
	return visit_countable(listing->device, name, kind, print_name, listing);
}

static int print_events(struct upmc_device *device, const struct options *options)
{
	struct listing listing = { .device = device, .pattern = options->args[0] };

	if (upmc_walk_generic_events(print_if_countable, &listing) ||
	    upmc_walk_pmu_events(print_if_countable, &listing))
		return pr_lib_err();
	if (!listing.pattern) {
		fflush(stdout);
		fputs("\nAlso: raw codes (rNNN), PMU/term=N/, 'pmcctl list vendor' and ", stderr);
		fputs("'pmcctl list tracepoint'.\n", stderr);
		return EXIT_SUCCESS;
	}

	if (upmc_walk_vendor_events(print_if_countable, &listing) &&
	    (errno != ELIBACC || !listing.any))
		pr_lib_err();
	if (upmc_walk_tracepoints(print_if_matching, &listing))
		pr_lib_err();
	if (!listing.any)
		return pr_err("this machine counts nothing like '%s': try 'pmcctl list'",
			      listing.pattern);
	return EXIT_SUCCESS;
}

static int by_name(const void *a, const void *b)
{
	const struct symbol *left = *(struct symbol *const *)a, *right = *(struct symbol *const *)b;

	return strcmp(left->name, right->name) ?: strcmp(left->module, right->module) ?:
	       (left > right) - (left < right);
}

/* The @nr symbols have one name. Each line can be given to "pmcctl func" as it is. */
static void print_namesakes(const char *path, struct symbol *const *all, size_t nr)
{
	unsigned int number = 0;

	for (size_t i = 0; i < nr; i++) {
		const char *module = all[i]->module;
		const char *place = path ?: *module || nr == 1 ? module : "vmlinux";
		bool has_next = i + 1 < nr && !strcmp(all[i + 1]->module, module);
		char *line;

		number = i && !strcmp(all[i - 1]->module, module) ? number + 1 : has_next;
		if (!all[i]->chosen)
			continue;
		line = xasprintf("%s%s%s%s%.0u", place, *place ? ":" : "", all[i]->name,
				 number ? "#" : "", number);
		puts(make_printable(line));
		free(line);
	}
}

static void print_chosen(const struct symbols *symbols)
{
	struct symbol **sorted = xcalloc(symbols->nr, sizeof(struct symbol *));
	size_t nr = 0;

	for_each_symbol(symbols, symbol)
		if (!symbol->is_data)
			sorted[nr++] = symbol;
	qsort(sorted, nr, sizeof(struct symbol *), by_name);
	for (size_t first = 0, end; first < nr; first = end) {
		for (end = first + 1; end < nr && !strcmp(sorted[end]->name, sorted[first]->name);)
			end++;
		print_namesakes(symbols->path, sorted + first, end - first);
	}
	free(sorted);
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
		pr_note("left out %zu that cannot be probed", targets.nr_skipped);
	free_targets(&targets);
	return status;
}

static int run(const struct options *options)
{
	if (options->events && (options->functions || options->nr_args))
		return pr_usage_err("--resolve takes one list, and nothing else: %s",
				    "quote it if it has spaces or braces");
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
	.subject = SUBJECT_EVENT,
	.max_args = 1,
	.run = run,
};
