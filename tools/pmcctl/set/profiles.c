// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "profiles.h"
#include "run/summary.h"
#include "run/workload.h"

static int prepare(struct report *report, const struct options *options)
{
	if (options->per_cpu && options->nr_args)
		return pr_usage_err(
			"-A is for sets: to see a profile by CPU, start it with --by cpu");
	return report_prepare(report, options);
}

int show_profile(struct upmc_profile *profile, const struct options *options)
{
	struct workload interrupt;
	struct report report;
	int status = prepare(&report, options);

	if (!status && options->interval_ms) {
		status = workload_prepare(&interrupt, options->command);
		while (!status && !(status = report_view(&report, profile, false)))
			if (workload_wait_until(&interrupt, now_seconds() +
						options->interval_ms / 1e3) != WORKLOAD_RUNS)
				break;
	}
	return status ? status : report_view(&report, profile, true);
}

int stop_profile(struct upmc_profile *profile, const struct options *options)
{
	struct report report;
	int status = prepare(&report, options);

	if (status)
		return status;
	if (upmc_profile_stop(profile))
		return pr_lib_err();
	if (report_view(&report, profile, true))
		return pr_err("'%s' is stopped, and keeps its results for another try",
			      options->args[0]);
	return upmc_profile_remove(profile) ? pr_lib_err() : EXIT_SUCCESS;
}

struct region_list {
	bool *any;
	bool begun;
};

static int print_region(const char *name, int measured, void *data)
{
	struct region_list *list = data;

	if (!list->begun)
		printf("%sRegions, for 'pmcctl region':\n", *list->any ? "\n" : "");
	list->begun = true;
	*list->any = true;
	printf("  %-40s %s\n", name, measured ? "measured" : "idle");
	return 0;
}

int show_all_profiles(struct upmc_device *device, const struct options *options, bool *any)
{
	struct upmc_profile *profile = NULL, *next;
	struct region_list regions = { .any = any };
	int status = EXIT_SUCCESS;

	while ((next = upmc_profile_next(device, profile))) {
		if (*any)
			putchar('\n');
		*any = true;
		upmc_profile_close(profile);
		profile = next;
		status |= show_profile(profile, options);
	}
	upmc_profile_close(profile);
	/* Whoever may only count still gets the sets. */
	if (errno == EPERM)
		return status;
	if (errno != ENOENT || upmc_walk_regions(device, print_region, &regions))
		return pr_lib_err();
	return status;
}
