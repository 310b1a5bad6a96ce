// SPDX-License-Identifier: GPL-2.0-only
/* The lines in perf stat's three forms. pmcctl never sets a locale, so none of them follows one. */
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "csv.h"
#include "json.h"
#include "metric.h"
#include "print.h"
#include "text.h"

#define NAME_WIDTH	24
#define VALUE_SIZE	64

static const char *unit_of(const struct line *line)
{
	return line->event->flags & UPMC_EVENT_CLOCK ? "msec" : line->event->unit;
}

/* JSON has six decimals throughout. */
static const char *spell_value(const struct line *line, bool for_json, char text[VALUE_SIZE])
{
	long double scale = line->event->flags & UPMC_EVENT_CLOCK ? 1 / 1e6L : line->event->scale;
	int decimals = scale == floorl(scale) ? 0 : 2;

	if (!has_value(line))
		return line->is_supported || !line->is_online ? "<not counted>" : "<not supported>";
	snprintf(text, VALUE_SIZE, "%.*Lf", for_json ? 6 : decimals,
		 roundl(line->count.mean) * scale);
	return text;
}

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
	if (has_value(line) && line->is_system_wide)
		append_text(&remarks, ", ", "system wide");
	return remarks;
}

static bool shows_variance(const struct counts *counts)
{
	return counts->options->repeat > 1;
}

static void print_table_line(FILE *out, const struct counts *counts, const struct line *line,
			     const struct metric *metric)
{
	bool varies = shows_variance(counts) && has_value(line);
	char *remarks = remarks_on(line), value[VALUE_SIZE];

	if (counts->options->interval_ms)
		fprintf(out, "%16.9f ", counts->time);
	if (line->cpu >= 0)
		fprintf(out, "CPU%-4d", line->cpu);
	fprintf(out, "%18s %-4s %-*s", spell_value(line, false, value), unit_of(line),
		*metric->unit || varies || remarks ? NAME_WIDTH : 0, line->name);
	if (*metric->unit)
		fprintf(out, " # %8.*f %-*s", metric->decimals, metric->value,
			varies || remarks ? NAME_WIDTH : 0, metric->unit);
	if (varies)
		fprintf(out, " ( +- %5.2f%% )", series_error_percent(&line->count));
	if (remarks)
		fprintf(out, " (%s)", remarks);
	fputc('\n', out);
	free(remarks);
}

/* Even a number is quoted if the separator is in it. */
static __attribute__((format(printf, 3, 4)))
void print_field(FILE *out, const char *separator, const char *format, ...)
{
	char text[256];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	print_csv_text(out, text, separator);
	fputs(separator, out);
}

static void print_csv_line(FILE *out, const struct counts *counts, const struct line *line,
			   const struct metric *metric)
{
	const char *separator = counts->options->separator;
	char value[VALUE_SIZE];

	if (counts->options->interval_ms)
		print_field(out, separator, "%.9f", counts->time);
	if (line->cpu >= 0)
		print_field(out, separator, "CPU%d", line->cpu);
	print_field(out, separator, "%s", spell_value(line, false, value));
	print_field(out, separator, "%s", unit_of(line));
	print_field(out, separator, "%s", line->name);
	if (shows_variance(counts))
		print_field(out, separator, "%.2f%%", series_error_percent(&line->count));
	print_field(out, separator, "%.0Lf", line->running_ns.mean);
	print_field(out, separator, "%.2f", percent_counted(line));
	if (*metric->unit)
		print_field(out, separator, "%.*f", metric->decimals, metric->value);
	else
		fputs(separator, out);
	print_csv_text(out, metric->unit, separator);
	fputc('\n', out);
}

static void put_decimal(json_object *parent, const char *key, double value, int decimals)
{
	char text[VALUE_SIZE];

	snprintf(text, sizeof(text), "%.*f", decimals, value);
	put(parent, key, json_object_new_double_s(value, text));
}

static void print_json_line(FILE *out, const struct counts *counts, const struct line *line,
			    const struct metric *metric)
{
	json_object *object = checked(json_object_new_object());
	char *remarks = remarks_on(line), text[VALUE_SIZE];

	if (counts->options->interval_ms)
		put_decimal(object, "interval", counts->time, 9);
	snprintf(text, sizeof(text), "%d", line->cpu);
	if (line->cpu >= 0)
		put_text(object, "cpu", text);
	put_text(object, "counter-value", spell_value(line, true, text));
	put_text(object, "unit", unit_of(line));
	put_text(object, "event", line->name);
	if (shows_variance(counts))
		put_decimal(object, "variance", series_error_percent(&line->count), 2);
	put_count(object, "event-runtime", (uint64_t)roundl(line->running_ns.mean));
	put_decimal(object, "pcnt-running", percent_counted(line), 2);
	put_decimal(object, "metric-value", metric->value, 6);
	put_text(object, "metric-unit", metric->unit);
	if (remarks)
		put_text(object, "note", remarks);
	print_json_object(out, object, true);
	free(remarks);
}

void print_lines(FILE *out, const struct counts *counts)
{
	for (unsigned int row = 0; row < counts->nr_rows; row++) {
		for (unsigned int place = 0; place < counts->nr_places; place++) {
			const struct line *line = line_at(counts, row, place);
			struct metric metric;

			if (!is_shown(counts, row, place))
				continue;
			metric = metric_of(counts, row, place);
			if (counts->options->json)
				print_json_line(out, counts, line, &metric);
			else if (counts->options->separator)
				print_csv_line(out, counts, line, &metric);
			else
				print_table_line(out, counts, line, &metric);
		}
	}
}

static void append_tasks(char **subject, const char *kind, const struct task_list *list)
{
	for (unsigned int i = 0; i < list->nr; i++) {
		char *word = i ? format_text("%d", list->ids[i]) :
				 format_text("%s id %d", kind, list->ids[i]);

		append_text(subject, i ? "," : " and ", word);
		free(word);
	}
}

static char *describe_subject(const struct options *options)
{
	char *subject = NULL;

	if (counts_cpus(options))
		return options->cpus ? format_text("CPU(s) %s", options->cpus) :
				       format_text("system wide");
	append_tasks(&subject, "process", &options->pids);
	append_tasks(&subject, "thread", &options->tids);
	for (int i = 0; !counts_running_tasks(options) && i < options->nr_args; i++)
		append_text(&subject, " ", options->args[i]);
	return subject;
}

void print_title(FILE *out, const struct counts *counts)
{
	char *subject;

	if (!prints_table(counts->options))
		return;
	if (counts->options->interval_ms) {
		fprintf(out, "#%15s %s%18s unit events\n", "time",
			counts->options->per_cpu ? "CPU    " : "", "counts");
		return;
	}
	subject = describe_subject(counts->options);
	fprintf(out, "\n Performance counter stats for '%s'", make_printable(subject));
	if (shows_variance(counts))
		fprintf(out, " (%u run%s)", counts->elapsed.nr, counts->elapsed.nr == 1 ? "" : "s");
	fputs(":\n\n", out);
	free(subject);
}

void print_times(FILE *out, const struct counts *counts)
{
	const struct series *elapsed = &counts->elapsed;

	if (!prints_table(counts->options) || counts->options->interval_ms)
		return;
	if (shows_variance(counts))
		fprintf(out, "\n%18.9Lf +- %.9f seconds time elapsed ( +- %5.2f%% )\n\n",
			elapsed->mean, series_error(elapsed), series_error_percent(elapsed));
	else
		fprintf(out, "\n%18.9Lf seconds time elapsed\n\n", elapsed->mean);
	if (counts->user.nr)
		fprintf(out, "%18.9Lf seconds user\n%18.9Lf seconds sys\n\n", counts->user.mean,
			counts->system.mean);
}
