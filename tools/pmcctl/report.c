// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <unistd.h>

#include "formats.h"
#include "report.h"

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

static void print_view(FILE *out, const void *data)
{
	const struct view *view = data;
	const struct report *report = view->report;
	const struct results *results = &view->results;
	const struct options *options = report->options;

	if (options->format == FORMAT_JSON) {
		print_json(out, results, options->interval_ms, options->histograms);
	} else if (options->format == FORMAT_CSV) {
		print_csv(out, results, !report->nr_views);
	} else {
		if (options->interval_ms && isatty(fileno(out)))
			fputs(CLEAR_SCREEN, out);
		else if (report->nr_views)
			fputc('\n', out);
		print_tables(out, results);
		if (options->histograms)
			print_histograms(out, results);
	}
}

int report_view(struct report *report, struct upmc_profile *profile, bool is_last)
{
	struct view view = { .report = report };
	int status;

	if (read_results(&view.results, profile)) {
		status = complain_of_library();
	} else {
		sort_results(&view.results, report->options->order);
		status = output_write(&report->output, print_view, &view, is_last);
		if (is_last)
			print_warnings(&view.results);
	}
	report->nr_views++;
	free_results(&view.results);
	return status;
}
