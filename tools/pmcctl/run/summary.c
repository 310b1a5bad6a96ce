// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "print/format.h"
#include "print/message.h"
#include "summary.h"

struct view {
	const struct summary *summary;
	struct results results;
};

int summary_prepare(struct summary *summary, const struct output_options *options)
{
	*summary = (struct summary){ .options = options };
	return output_prepare(&summary->output, options, stdout);
}

static void print_view(FILE *out, const void *data)
{
	const struct view *view = data;
	const struct output_options *options = view->summary->options;

	formats[options->format].print_profile(out, &view->results, options,
					       !view->summary->nr_views);
}

int summary_print(struct summary *summary, struct upmc_profile *profile, bool is_last)
{
	struct view view = { .summary = summary };
	int status;

	if (read_results(&view.results, profile)) {
		status = pr_lib_err();
	} else {
		sort_results(&view.results, summary->options->order);
		status = !view.results.nr_functions ? 0 :
			 output_write(&summary->output, print_view, &view, is_last);
		if (is_last && print_warnings(&view.results))
			status = EXIT_FAILURE;
	}
	summary->nr_views++;
	free_results(&view.results);
	return status;
}
