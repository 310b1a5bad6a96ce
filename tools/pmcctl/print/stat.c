// SPDX-License-Identifier: GPL-2.0-only
/* The lines in perf stat's three forms. pmcctl never sets a locale, so none of them follows one. */
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "csv.h"
#include "json.h"
#include "lib/text.h"
#include "stat.h"

#define NAME_WIDTH	24
#define VALUE_SIZE	64

/* JSON has six decimals throughout. */
static const char *format_value(const struct view_line *line, bool for_json, char text[VALUE_SIZE])
{
	int decimals = line->scale == floor(line->scale) ? 0 : 2;

	if (line->state != VIEW_COUNTED)
		return line->state == VIEW_NOT_COUNTED ? "<not counted>" : "<not supported>";
	snprintf(text, VALUE_SIZE, "%.*Lf", for_json ? 6 : decimals,
		 (long double)line->count * line->scale);
	return text;
}

static void print_table_line(FILE *out, const struct stat_view *view, const struct view_line *line)
{
	bool varies = view->is_repeated && line->state == VIEW_COUNTED;
	const struct metric *metric = &line->metric;
	char value[VALUE_SIZE];

	if (view->is_interval)
		fprintf(out, "%16.9f ", view->time);
	if (line->cpu >= 0)
		fprintf(out, "CPU%-4d", line->cpu);
	fprintf(out, "%18s %-4s %-*s", format_value(line, false, value), line->unit,
		*metric->unit || varies || line->remarks ? NAME_WIDTH : 0, line->name);
	if (*metric->unit)
		fprintf(out, " # %8.*f %-*s", metric->decimals, metric->value,
			varies || line->remarks ? NAME_WIDTH : 0, metric->unit);
	if (varies)
		fprintf(out, " ( +- %5.2f%% )", line->variance);
	if (line->remarks)
		fprintf(out, " (%s)", line->remarks);
	fputc('\n', out);
}

/* Even a number is quoted if the separator is in it. */
static PRINTF_LIKE(3, 4)
void print_field(FILE *out, const char *separator, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	print_csv_text(out, check_alloc(text), separator);
	fputs(separator, out);
	free(text);
}

static void print_csv_line(FILE *out, const struct stat_view *view, const struct view_line *line,
			   const char *separator)
{
	const struct metric *metric = &line->metric;
	char value[VALUE_SIZE];

	if (view->is_interval)
		print_field(out, separator, "%.9f", view->time);
	if (line->cpu >= 0)
		print_field(out, separator, "CPU%d", line->cpu);
	print_field(out, separator, "%s", format_value(line, false, value));
	print_field(out, separator, "%s", line->unit);
	print_field(out, separator, "%s", line->name);
	if (view->is_repeated)
		print_field(out, separator, "%.2f%%", line->variance);
	print_field(out, separator, "%" PRIu64, line->running_ns);
	print_field(out, separator, "%.2f", line->percent);
	if (*metric->unit)
		print_field(out, separator, "%.*f", metric->decimals, metric->value);
	else
		fputs(separator, out);
	print_csv_text(out, metric->unit, separator);
	fputc('\n', out);
}

static void print_json_line(FILE *out, const struct stat_view *view, const struct view_line *line)
{
	json_object *object = check_alloc(json_object_new_object());
	char text[VALUE_SIZE];

	if (view->is_interval)
		put_decimal(object, "interval", view->time, 9);
	snprintf(text, sizeof(text), "%d", line->cpu);
	if (line->cpu >= 0)
		put_text(object, "cpu", text);
	put_text(object, "counter-value", format_value(line, true, text));
	put_text(object, "unit", line->unit);
	put_text(object, "event", line->name);
	if (view->is_repeated)
		put_decimal(object, "variance", line->variance, 2);
	put_count(object, "event-runtime", line->running_ns);
	put_decimal(object, "pcnt-running", line->percent, 2);
	put_decimal(object, "metric-value", line->metric.value, 6);
	put_text(object, "metric-unit", line->metric.unit);
	if (line->remarks)
		put_text(object, "note", line->remarks);
	print_json_object(out, object, true);
}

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

/* The saved form, which docs/results.md describes. */
static void print_stat_document(FILE *out, const struct stat_view *view)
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

void print_stat_lines(FILE *out, const struct stat_view *view, const struct stat_style *style)
{
	if (style->format == FORMAT_JSON) {
		print_stat_document(out, view);
		return;
	}
	for (size_t i = 0; i < view->nr_lines; i++) {
		if (style->json_lines)
			print_json_line(out, view, &view->lines[i]);
		else if (prints_table(style))
			print_table_line(out, view, &view->lines[i]);
		else
			print_csv_line(out, view, &view->lines[i], style->separator ?: ",");
	}
}

static void print_title(FILE *out, const struct stat_view *view)
{
	if (view->is_interval) {
		fprintf(out, "#%15s %s%18s unit events\n", "time", view->per_cpu ? "CPU    " : "",
			"counts");
		return;
	}
	fprintf(out, "\n Performance counter stats for '%s'", view->subject);
	if (view->is_repeated)
		fprintf(out, " (%u run%s)", view->nr_runs, view->nr_runs == 1 ? "" : "s");
	fputs(":\n\n", out);
}

static void print_times(FILE *out, const struct stat_view *view)
{
	if (view->is_repeated)
		fprintf(out, "\n%18.9f +- %.9f seconds time elapsed ( +- %5.2f%% )\n\n",
			view->elapsed, view->elapsed_error,
			view->elapsed > 0 ? 100 * view->elapsed_error / view->elapsed : 0);
	else
		fprintf(out, "\n%18.9f seconds time elapsed\n\n", view->elapsed);
	if (view->has_cpu_times)
		fprintf(out, "%18.9f seconds user\n%18.9f seconds sys\n\n",
			view->user, view->system);
}

void print_stat(FILE *out, const struct stat_view *view, const struct stat_style *style,
		bool is_first)
{
	if (prints_table(style) && (is_first || !view->is_interval))
		print_title(out, view);
	print_stat_lines(out, view, style);
	if (prints_table(style) && !view->is_interval)
		print_times(out, view);
}
