// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "print/format.h"
#include "print/message.h"
#include "summary.h"

#define CLEAR_SCREEN "\033[H\033[2J"

struct view {
	const struct report *report;
	struct results results;
};

int report_prepare(struct report *report, const struct options *options)
{
	*report = (struct report){ .options = options };
	return output_prepare(&report->output, options, stdout);
}

void print_results(FILE *out, const struct results *results, const struct options *options,
		   bool is_first)
{
	if (options->format == FORMAT_JSON) {
		print_json(out, results, options->interval_ms, options->histograms);
	} else if (options->format == FORMAT_CSV) {
		print_csv(out, results, is_first);
	} else {
		if (options->interval_ms && is_screen(out))
			fputs(CLEAR_SCREEN, out);
		else if (!is_first)
			fputc('\n', out);
		print_tables(out, results);
		if (options->histograms)
			print_histograms(out, results);
	}
}

static void print_view(FILE *out, const void *data)
{
	const struct view *view = data;

	print_results(out, &view->results, view->report->options, !view->report->nr_views);
}

int report_view(struct report *report, struct upmc_profile *profile, bool is_last)
{
	struct view view = { .report = report };
	int status;

	if (read_results(&view.results, profile)) {
		status = pr_lib_err();
	} else {
		sort_results(&view.results, report->options->order);
		status = !view.results.nr_functions ? 0 :
			 output_write(&report->output, print_view, &view, is_last);
		if (is_last && print_warnings(&view.results))
			status = EXIT_FAILURE;
	}
	report->nr_views++;
	free_results(&view.results);
	return status;
}
