// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl func, span and region: what each call costs. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "commands.h"
#include "lib/text.h"
#include "print/calls.h"
#include "progress.h"
#include "run/device.h"
#include "run/summary.h"
#include "run/watch.h"
#include "symbols/hooks.h"
#include "symbols/targets.h"

typedef int (*find_fn)(struct targets *targets, struct upmc_device *device, char *const *words,
		       int nr_words);

struct run {
	const struct options *options;
	struct upmc_profile *profile;
	struct workload workload;
	struct report report;
	struct rows *rows;	/* or NULL, without a row for each call */
};

static bool wants_rows(const struct options *options)
{
	return options->per_call || options->format == FORMAT_TRACE;
}

/* Sets @note if they are not the usual ones. */
static const char *default_events(struct upmc_device *device, const char **note)
{
	if (!can_count(device, "cycles")) {
		*note = "this machine has no hardware PMU, so the event is cpu-clock";
		return "cpu-clock";
	}
	if (!can_count(device, "instructions")) {
		*note = "this machine does not count instructions, so the event is cycles";
		return "cycles";
	}
	return "cycles,instructions";
}

static size_t count_refused(struct upmc_profile *profile, unsigned int nr_targets)
{
	struct kpmc_overhead overheads[KPMC_MAX_EVENTS];
	struct kpmc_target target;
	size_t nr = 0;

	for (unsigned int i = 0; i < nr_targets; i++)
		nr += !fetch_target(profile, i, &target, overheads) && target.error &&
		      target.error != -EEXIST;
	return nr;
}

static void print_attach_notes(struct upmc_profile *profile, const struct targets *targets)
{
	struct kpmc_ioc_profile_describe about = { .size = sizeof(about) };
	size_t nr_refused = count_refused(profile, targets->nr);

	if (targets->nr_skipped + nr_refused)
		pr_note("skipped %zu that cannot be probed, and attached to %zu",
			targets->nr_skipped + nr_refused, targets->nr - nr_refused);
	if (!upmc_profile_describe(profile, &about) && (about.notes & KPMC_PROFILE_SCALED))
		pr_note("with so many functions, each has room for %u open calls: %s",
			about.max_active, "--max-active changes that");
}

static int attach(struct run *run, struct upmc_device *device, const struct targets *targets)
{
	const struct options *options = run->options;
	const struct upmc_profile_opts opts = {
		.size = sizeof(opts),
		.flags = options->name ? KPMC_PROFILE_PERSIST :
			 run->rows ? KPMC_PROFILE_PER_CALL : 0,
		.name = options->name,
		.cpus = options->cpus,
		.cgroup = options->cgroup,
		.pids = options->pids.ids,
		.nr_pids = options->pids.nr,
		.tids = options->tids.ids,
		.nr_tids = options->tids.nr,
		.workload = options->workload_only ? run->workload.pid : 0,
		.every = options->every,
		.by = options->by,
		.max_keys = options->max_keys,
		.max_active = options->max_active,
		.above = options->above,
	};
	const char *note = NULL;
	const char *events = options->events ? options->events : default_events(device, &note);
	char *title = xasprintf("attaching to %u and calibrating", targets->nr);
	struct progress progress;

	progress_begin(&progress, title);
	run->profile = upmc_profile_open(device, events, targets->all, targets->nr,
					 sizeof(*targets->all), &opts);
	progress_end(&progress);
	free(title);
	if (!run->profile)
		return pr_lib_err();
	if (note)
		pr_note("%s", note);
	print_attach_notes(run->profile, targets);
	return 0;
}

static int view_so_far(void *data)
{
	struct run *run = data;

	return report_view(&run->report, run->profile, false);
}

static int measure(struct run *run)
{
	const struct watch_ops summary = { .on_interval = view_so_far, .data = run };
	const struct watch_ops rows = {
		.records = run->rows ? &run->rows->records : NULL,
		.after_records = rows_flush,
		.other_fd = -1,
		.data = run->rows,
	};
	int status = workload_release(&run->workload), report_status;

	if (status)
		return status;
	status = watch(&run->workload, run->options, run->rows ? &rows : &summary);
	report_status = upmc_profile_stop(run->profile) ? pr_lib_err() :
			run->rows ? rows_end(run->rows, run->profile) :
				    report_view(&run->report, run->profile, true);
	if (status == WORKLOAD_RUNS)
		status = workload_wait(&run->workload);
	return status ? status : report_status;
}

static int profile_targets(struct upmc_device *device, const struct options *options,
			   struct targets *targets, struct run *run)
{
	int status = workload_prepare(&run->workload, options->command);

	if (status)
		return status;
	status = run->rows ? rows_open(run->rows, device, options) : 0;
	status = status ?: attach(run, device, targets);
	/* The kernel's symbols are large, and a stream of rows may go on for long. */
	free_targets(targets);
	if (!status && run->rows)
		status = rows_begin(run->rows, run->profile, options, &run->report.output);
	if (!status && !options->name && !run->workload.pid && !options->duration_ms &&
	    isatty(STDERR_FILENO))
		pr_info("measuring until Ctrl-C");
	if (!status && upmc_profile_start(run->profile))
		status = pr_lib_err();
	if (status)
		workload_cancel(&run->workload);
	else if (!options->name)
		status = measure(run);
	upmc_profile_close(run->profile);
	return status;
}

static const char *find_conflict(const struct options *options, bool has_callers)
{
	if (options->workload_only && !options->command[0])
		return "--workload-only needs a command after --";
	if (options->max_keys && options->by == KPMC_BY_NOTHING)
		return "--max-keys needs --by";
	if (options->by == KPMC_BY_CALLER && !has_callers)
		return "a span has no caller to be split by";
	if (options->name && (options->command[0] || options->duration_ms))
		return "with --name it runs until 'pmcctl stop', so give no command or -d";
	if (options->name && wants_rows(options))
		return "rows are written as they come, so --per-call cannot go with --name";
	if (wants_rows(options) && (options->by || options->has_order || options->histograms ||
				    options->interval_ms))
		return "--by, --sort, --hist and -I are for the summary, which rows replace";
	if ((options->above || options->buffer_bytes) && !wants_rows(options))
		return "--above and --buffer need --per-call, or --format trace";
	if (options->name && shapes_results(options))
		return "with --name, the options for output go to 'pmcctl show' and 'pmcctl stop'";
	return NULL;
}

static int run_with(const struct options *options, find_fn find)
{
	const char *conflict = find_conflict(options, find != target_span);
	struct run run = { .options = options };
	struct targets targets = { .pids = options->pids, .tids = options->tids };
	struct upmc_device *device;
	int status;

	if (conflict)
		return pr_usage_err("%s", conflict);
	if (report_prepare(&run.report, options))
		return EXIT_FAILURE;
	device = open_device();
	if (!device)
		return EXIT_FAILURE;
	status = find(&targets, device, options->args, options->nr_args) ?:
		 choose_hooks(&targets, options->hook);
	run.rows = wants_rows(options) ? xcalloc(1, sizeof(*run.rows)) : NULL;
	if (!status)
		status = profile_targets(device, options, &targets, &run);
	if (run.rows)
		rows_free(run.rows);
	free(run.rows);
	free_targets(&targets);
	upmc_device_close(device);
	return status;
}

static int run_func(const struct options *options)
{
	return run_with(options, target_functions);
}

static int run_span(const struct options *options)
{
	return run_with(options, target_span);
}

static int run_region(const struct options *options)
{
	return run_with(options, target_regions);
}

#define PROFILE_FLAGS \
	"event duration name pid tid cgroup cpu workload-only every by max-keys " ROW_FLAGS
#define ROW_FLAGS "per-call above buffer " RESULT_FLAGS
#define HOW_LONG "Measures every task while COMMAND runs, for -d SECONDS, or until Ctrl-C."

const struct command func_command = {
	.name = "func",
	.summary = "tell what each call of some functions costs",
	.synopsis = "TARGET... [OPTION...] [-- COMMAND...]",
	.details = "A TARGET is func, module:func or /path/to/binary:func, and may be a glob.\n"
		   HOW_LONG,
	.example = "pmcctl func vfs_read 'ext4:ext4_file_*' -e instructions -- make",
	.flags = PROFILE_FLAGS " max-active hook",
	.formats = "table json csv trace",
	.needs = "a function",
	.subject = SUBJECT_FUNCTION,
	.min_args = 1,
	.max_args = INT_MAX,
	.command_after_dashes = true,
	.run = run_func,
};

const struct command span_command = {
	.name = "span",
	.summary = "tell what the stretch between two tracepoints costs",
	.synopsis = "BEGIN END [OPTION...] [-- COMMAND...]",
	.details = "An END pairs with the latest BEGIN in its task or interrupt.\n" HOW_LONG,
	.example = "pmcctl span irq:softirq_entry irq:softirq_exit -d 5",
	.flags = PROFILE_FLAGS,
	.formats = "table json csv trace",
	.needs = "a tracepoint",
	.subject = SUBJECT_TRACEPOINT,
	.min_args = 2,
	.max_args = 2,
	.command_after_dashes = true,
	.run = run_span,
};

const struct command region_command = {
	.name = "region",
	.summary = "tell what the regions that a module has marked cost",
	.synopsis = "NAME... [OPTION...] [-- COMMAND...]",
	.details = "A NAME may be a glob. 'pmcctl show' lists the regions.\n" HOW_LONG,
	.example = "pmcctl region 'mydrv.*' -e cycles -d 5",
	.flags = PROFILE_FLAGS,
	.formats = "table json csv trace",
	.needs = "a region's name",
	.subject = SUBJECT_REGION,
	.min_args = 1,
	.max_args = INT_MAX,
	.command_after_dashes = true,
	.run = run_region,
};
