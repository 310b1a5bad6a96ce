// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl report: a saved result, as the live run would have printed it. */
#include "cli/command.h"
#include "print/message.h"
#include "print/stat.h"
#include "saved/load.h"

static struct report_options {
	struct output_options output;
} options;

static const struct cli_option report_options[] = {
	OPT_FORMAT(&options.output),
	OPT_OUTPUT(&options.output),
	OPT_SORT(&options.output),
	OPT_TOP(&options.output),
	OPT_HIST(&options.output),
	{},
};

static void print_views(FILE *out, const void *data)
{
	const struct stat_style style = { .format = options.output.format };
	struct output_options output = options.output;
	const struct saved *saved = data;

	for (size_t i = 0; i < saved->nr_views; i++) {
		const struct saved_view *view = &saved->views[i];

		output.histograms = view->has_histograms;
		if (view->is_stat)
			print_stat(out, &view->stat, &style, !i);
		else
			formats[output.format].print_profile(out, &view->results, &output, !i);
	}
}

static int print_saved(const struct saved *saved)
{
	const struct saved_view *last = &saved->views[saved->nr_views - 1];
	const struct format *format = &formats[options.output.format];
	struct output output;
	int status;

	if (last->is_stat && !format_prints(format, PRINTS_STAT))
		return pr_err("%s is a result of stat, which has no format %s", saved->path,
			      format->name);
	status = output_prepare(&output, &options.output, stdout);
	if (options.output.histograms && !last->has_histograms)
		pr_note("%s has no histograms: save it with --hist", saved->path);
	/* Without --sort, the functions stay in the order in which they were saved. */
	for (size_t i = 0; options.output.order && i < saved->nr_views; i++)
		if (!saved->views[i].is_stat)
			sort_results(&saved->views[i].results, options.output.order);
	status = status ?: output_write(&output, print_views, saved, true);
	if (!status && !last->is_stat)
		print_warnings(&last->results);
	return status;
}

static int run_report(const struct args *args)
{
	struct saved saved;
	int status = load_saved(&saved, args->words[0]) ? pr_last_err() : print_saved(&saved);

	free_saved(&saved);
	return status;
}

const struct command report_command = {
	.name = "report",
	.summary = "print a result that was saved with --format json",
	.synopsis = "FILE [OPTION...]",
	.details = "Prints it as the live run would have, on any machine, without the module or\n"
		   "root. A FILE of - is standard input.",
	.example = "pmcctl report before.json --sort self",
	.options = report_options,
	.prints = PRINTS_PROFILE,
	.needs = "a file",
	.subject = SUBJECT_FILE,
	.min_args = 1,
	.max_args = 1,
	.run = run_report,
};
