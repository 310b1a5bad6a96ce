// SPDX-License-Identifier: GPL-2.0-only
/* From what has been counted to what is shown. */
#include <math.h>
#include <stdlib.h>

#include "lib/text.h"
#include "metric.h"

/* Rounded down, so that a partial count never claims 100%. */
static double percent_counted(const struct line *line)
{
	return (double)floorl(line->share.mean * 10000) / 100;
}

/* What a reader must know of the value, to be freed; or NULL. */
static char *remarks_on(const struct line *line)
{
	char *remarks = NULL, text[64];

	if (has_value(line) && line->share.mean < 1) {
		snprintf(text, sizeof(text), line->is_unscaled ?
			 "not scaled: counted %.2f%% of the time" : "scaled from %.2f%%",
			 percent_counted(line));
		append_text(&remarks, ", ", text);
	}
	if (has_value(line) && line->count.nr < line->share.nr) {
		snprintf(text, sizeof(text), "in %u of %u runs", line->count.nr, line->share.nr);
		append_text(&remarks, ", ", text);
	}
	if (!has_value(line) && line->count.nr)
		append_text(&remarks, ", ", "never on this core type");
	if (line->was_evicted)
		append_text(&remarks, ", ", "evicted");
	if (!line->is_online)
		append_text(&remarks, ", ", "offline");
	if (has_value(line) && line->is_partial)
		append_text(&remarks, ", ", "not on all CPUs");
	if (has_value(line) && line->has_gap)
		append_text(&remarks, ", ", "missed a moment after a hotplug");
	if (has_value(line) && line->is_system_wide)
		append_text(&remarks, ", ", "system wide");
	return remarks;
}

static void append_tasks(char **subject, const char *kind, const struct task_list *list)
{
	for (unsigned int i = 0; i < list->nr; i++) {
		char *word = i ? xasprintf("%d", list->ids[i]) :
				 xasprintf("%s id %d", kind, list->ids[i]);

		append_text(subject, i ? "," : " and ", word);
		free(word);
	}
}

static char *describe_subject(const struct options *options)
{
	char *subject = NULL;

	if (counts_cpus(options))
		return options->cpus ? xasprintf("CPU(s) %s", options->cpus) :
				       xasprintf("system wide");
	append_tasks(&subject, "process", &options->pids);
	append_tasks(&subject, "thread", &options->tids);
	for (int i = 0; !counts_running_tasks(options) && i < options->nr_args; i++)
		append_text(&subject, " ", options->args[i]);
	return subject;
}

static enum view_state state_of(const struct line *line)
{
	if (has_value(line))
		return VIEW_COUNTED;
	return line->is_supported || !line->is_online ? VIEW_NOT_COUNTED : VIEW_NOT_SUPPORTED;
}

static struct view_line view_of_line(const struct line *line, struct metric metric)
{
	bool is_clock = line->event->flags & UPMC_EVENT_CLOCK;

	return (struct view_line){
		.name = xstrdup(line->name),
		.unit = make_printable(xstrdup(is_clock ? "msec" : line->event->unit)),
		.remarks = remarks_on(line),
		.cpu = line->cpu,
		.state = state_of(line),
		.count = (uint64_t)roundl(line->count.mean),
		.running_ns = (uint64_t)roundl(line->running_ns.mean),
		.scale = is_clock ? 1 / 1e6 : line->event->scale,
		.percent = percent_counted(line),
		.variance = series_error_percent(&line->count),
		.metric = metric,
	};
}

void view_of_counts(struct stat_view *view, const struct counts *counts)
{
	const struct options *options = counts->options;

	*view = (struct stat_view){
		.subject = make_printable(describe_subject(options)),
		.lines = xcalloc((size_t)counts->nr_rows * counts->nr_places,
				 sizeof(*view->lines)),
		.nr_runs = counts->elapsed.nr,
		.is_repeated = options->repeat > 1,
		.is_interval = options->interval_ms,
		.per_cpu = options->per_cpu,
		.has_cpu_times = counts->user.nr,
		.time = counts->time,
		.elapsed = (double)counts->elapsed.mean,
		.elapsed_error = series_error(&counts->elapsed),
		.user = (double)counts->user.mean,
		.system = (double)counts->system.mean,
	};
	if (options->format == FORMAT_JSON)
		view->machine = *this_machine();
	for (unsigned int row = 0; row < counts->nr_rows; row++)
		for (unsigned int place = 0; place < counts->nr_places; place++)
			if (is_shown(counts, row, place))
				view->lines[view->nr_lines++] =
					view_of_line(line_at(counts, row, place),
						     metric_of(counts, row, place));
}

void free_view(struct stat_view *view)
{
	for (size_t i = 0; i < view->nr_lines; i++) {
		free(view->lines[i].name);
		free(view->lines[i].unit);
		free(view->lines[i].remarks);
	}
	free(view->lines);
	free(view->subject);
}
