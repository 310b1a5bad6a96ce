// SPDX-License-Identifier: GPL-2.0-only
/* The way back from stat/document.c. */
#include <limits.h>

#include "fields.h"
#include "lib/text.h"

static void get_line(struct reader *reader, json_object *object, struct stat_view *view,
		     struct view_line *line)
{
	line->name = get_text(reader, object, "event");
	line->unit = get_text(reader, object, "unit");
	line->remarks = has(object, "note") ? get_text(reader, object, "note") : NULL;
	line->cpu = has(object, "cpu") ? (int)get_count(reader, object, "cpu", INT_MAX) : -1;
	view->per_cpu = view->lines[0].cpu >= 0;
	/* It is a column, so every line has it or none. */
	if (view->per_cpu != has(object, "cpu"))
		mark_bad(reader, "cpu");
	line->state = get_word(reader, object, "state", view_state_names, VIEW_NOT_SUPPORTED + 1);
	if (line->state == VIEW_COUNTED)
		line->count = get_count(reader, object, "count", UINT64_MAX);
	line->running_ns = get_count(reader, object, "running_ns", UINT64_MAX);
	line->scale = get_real(reader, object, "scale");
	line->percent = get_real(reader, object, "percent");
	if (view->is_repeated)
		line->variance = get_real(reader, object, "variance");
	if (!has(object, "metric"))
		return;
	object = get(reader, object, "metric", json_type_object);
	line->metric.value = get_real(reader, object, "value");
	line->metric.decimals = (int)get_count(reader, object, "decimals", 9);
	copy_text(reader, object, "unit", line->metric.unit, sizeof(line->metric.unit));
}

void get_stat(struct reader *reader, json_object *root, struct stat_view *view)
{
	json_object *list = get(reader, root, "counts", json_type_array);

	get_machine(reader, root, &view->machine);
	view->subject = get_text(reader, root, "subject");
	view->nr_runs = (unsigned int)get_count(reader, root, "runs", UINT_MAX);
	view->is_repeated = has(root, "elapsed_error");
	view->is_interval = has(root, "interval");
	view->has_cpu_times = has(root, "user");
	view->elapsed = get_real(reader, root, "elapsed");
	view->elapsed_error = view->is_repeated ? get_real(reader, root, "elapsed_error") : 0;
	view->time = view->is_interval ? get_real(reader, root, "interval") : 0;
	view->user = view->has_cpu_times ? get_real(reader, root, "user") : 0;
	view->system = view->has_cpu_times ? get_real(reader, root, "system") : 0;
	view->lines = xcalloc(length_of(list), sizeof(*view->lines));
	for (; !reader->bad_key && view->nr_lines < length_of(list); view->nr_lines++)
		get_line(reader, json_object_array_get_idx(list, view->nr_lines), view,
			 &view->lines[view->nr_lines]);
}
