// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl report: a saved result, as the live run would have printed it. */
#include "commands.h"
#include "print/format.h"
#include "print/output.h"
#include "saved/load.h"

struct reprint {
	struct saved saved;
	struct options options;
};

static void print_views(FILE *out, const void *data)
{
	const struct reprint *reprint = data;

	for (size_t i = 0; i < reprint->saved.nr_views; i++) {
		const struct saved_view *view = &reprint->saved.views[i];
		struct options options = reprint->options;

		options.histograms = view->has_histograms;
		if (view->is_stat)
			print_stat(out, &view->stat, &options, !i);
		else
			print_results(out, &view->results, &options, !i);
	}
}

static int reprint_saved(struct reprint *reprint)
{
	const struct saved *saved = &reprint->saved;
	const struct saved_view *last = &saved->views[saved->nr_views - 1];
	const struct options *options = &reprint->options;
	struct output output;
	int status = output_prepare(&output, options, stdout);

	if (options->histograms && !last->has_histograms)
		pr_note("%s has no histograms: save it with --hist", saved->path);
	/* Otherwise they stay as they were saved. */
	for (size_t i = 0; options->has_order && i < saved->nr_views; i++)
		if (!saved->views[i].is_stat)
			sort_results(&saved->views[i].results, options->order);
	status = status ?: output_write(&output, print_views, reprint, true);
	if (!status && !last->is_stat)
		print_warnings(&last->results);
	return status;
}

static int run_report(const struct options *options)
{
	struct reprint reprint = { .options = *options };
	int status = load_saved(&reprint.saved, options->args[0]) ?: reprint_saved(&reprint);

	free_saved(&reprint.saved);
	return status;
}

const struct command report_command = {
	.name = "report",
	.summary = "print a result that was saved with --format json",
	.synopsis = "FILE [OPTION...]",
	.details = "Prints it as the live run would have, on any machine, without the module or\n"
		   "root. A FILE of - is standard input.",
	.example = "pmcctl report before.json --sort self",
	.flags = "format output sort hist",
	.formats = "table json csv",
	.needs = "a file",
	.subject = SUBJECT_FILE,
	.min_args = 1,
	.max_args = 1,
	.run = run_report,
};
