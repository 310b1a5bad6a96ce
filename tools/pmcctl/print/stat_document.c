// SPDX-License-Identifier: GPL-2.0-only
/* stat's counts as a result file, in the format that docs/results.md describes. */
#include <string.h>

#include "json.h"
#include "model/stat_view.h"

const char *const view_state_names[] = { "counted", "not counted", "not supported", NULL };

/* In full, so that a report rounds it as the live run did. */
static void put_real(json_object *parent, const char *key, double value)
{
	put(parent, key, json_object_new_double(value));
}

static void put_line(json_object *list, const struct stat_view *view, const struct view_line *line)
{
	json_object *object = put(list, NULL, json_object_new_object()), *metric;

	put_text(object, "event", line->name);
	if (line->cpu >= 0)
		put_count(object, "cpu", (uint64_t)line->cpu);
	put_text(object, "state", view_state_names[line->state]);
	if (line->state == VIEW_COUNTED)
		put_count(object, "count", line->count);
	else
		put_null(object, "count");
	put_real(object, "scale", line->scale);
	put_text(object, "unit", line->unit);
	put_count(object, "running_ns", line->running_ns);
	put_decimal(object, "percent", line->percent, 2);
	if (view->is_repeated)
		put_real(object, "variance", line->variance);
	if (line->remarks)
		put_text(object, "note", line->remarks);
	if (!*line->metric.unit)
		return;
	metric = put(object, "metric", json_object_new_object());
	put_real(metric, "value", line->metric.value);
	put_text(metric, "unit", line->metric.unit);
	put_count(metric, "decimals", (uint64_t)line->metric.decimals);
}

void print_stat_document(FILE *out, const struct stat_view *view)
{
	json_object *root = begin_document("stat", &view->machine);
	json_object *list = put(root, "events", json_object_new_array());

	for (size_t i = 0; i < view->nr_lines; i++)
		if (!i || view->lines[i].cpu < 0 ||
		    strcmp(view->lines[i].name, view->lines[i - 1].name) != 0)
			put_text(list, NULL, view->lines[i].name);
	/* No probe is counted in, so there is nothing to take off. */
	put(root, "calibration", json_object_new_object());
	put_text(root, "subject", view->subject);
	put_count(root, "runs", view->nr_runs);
	if (view->is_interval)
		put_real(root, "interval", view->time);
	put_real(root, "elapsed", view->elapsed);
	if (view->is_repeated)
		put_real(root, "elapsed_error", view->elapsed_error);
	if (view->has_cpu_times) {
		put_real(root, "user", view->user);
		put_real(root, "system", view->system);
	}
	list = put(root, "counts", json_object_new_array());
	for (size_t i = 0; i < view->nr_lines; i++)
		put_line(list, view, &view->lines[i]);
	print_json_object(out, root, view->is_interval);
}
