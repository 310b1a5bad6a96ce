// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/text.h"
#include "metric.h"
#include "model/ratios.h"

static struct metric make_metric(long double value, int decimals, const char *unit)
{
	struct metric metric = { .value = (double)value, .decimals = decimals };

	snprintf(metric.unit, sizeof(metric.unit), "%s", unit);
	return metric;
}

/* Nothing is derived from a count that is missing, or that covers less than the other. */
static bool can_divide_by(const struct line *line)
{
	return line && has_value(line) && line->count.mean > 0 && !line->is_partial;
}

static const struct line *find_clock(const struct counts *counts, unsigned int place)
{
	for (unsigned int row = 0; row < counts->nr_rows; row++)
		if (line_at(counts, row, place)->event->flags & UPMC_EVENT_CLOCK)
			return line_at(counts, row, place);
	return NULL;
}

static bool same_cpus(const struct upmc_event *a, const struct upmc_event *b)
{
	return a->cpus && b->cpus ? !strcmp(a->cpus, b->cpus) : a->cpus == b->cpus;
}

/* A core type's events are divided only by that type's. */
static const struct line *find_partner(const struct counts *counts, unsigned int row,
				       unsigned int place, struct ratio *ratio)
{
	const struct upmc_event *event = line_at(counts, row, place)->event;
	const char **labels = xcalloc(counts->nr_rows, sizeof(*labels));
	bool found;

	for (unsigned int i = 0; i < counts->nr_rows; i++) {
		const struct upmc_event *other = line_at(counts, i, place)->event;

		labels[i] = same_cpus(event, other) ? other->item_name : "";
	}
	found = find_ratio(labels, counts->nr_rows, row, ratio);
	free(labels);
	return found ? line_at(counts, ratio->denominator, place) : NULL;
}

static struct metric ratio_metric(const struct line *line, const struct line *partner,
				  const struct ratio *ratio)
{
	long double value = line->count.mean / partner->count.mean;
	struct metric metric = make_metric(ratio->is_rate ? 100 * value : value, 2,
					   "insn per cycle");

	if (ratio->is_rate)
		snprintf(metric.unit, sizeof(metric.unit), "%% of all %s",
			 partner->event->item_name);
	return metric;
}

static bool is_cycles(const char *name)
{
	size_t len = strcspn(name, ":");

	return (len == strlen("cycles") && !strncmp(name, "cycles", len)) ||
	       (len == strlen("cpu-cycles") && !strncmp(name, "cpu-cycles", len));
}

static struct metric rate_metric(const struct line *line, const struct line *clock)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	long double rate = line->count.mean / clock->count.mean * 1e9L;
	size_t step = 0;

	if (is_cycles(line->event->item_name))
		return make_metric(rate / 1e9L, 3, "GHz");
	for (; rate >= 1000 && step + 1 < ARRAY_SIZE(units); step++)
		rate /= 1000;
	return make_metric(rate, 3, units[step]);
}

struct metric metric_of(const struct counts *counts, unsigned int row, unsigned int place)
{
	const struct line *line = line_at(counts, row, place), *partner, *clock;
	struct ratio ratio;

	if (!has_value(line) || line->is_partial || !(counts->elapsed.mean > 0))
		return (struct metric){};
	if (line->event->flags & UPMC_EVENT_CLOCK)
		return make_metric(line->count.mean / 1e9L / counts->elapsed.mean, 3,
				   "CPUs utilized");
	partner = find_partner(counts, row, place, &ratio);
	if (can_divide_by(partner))
		return ratio_metric(line, partner, &ratio);

	/* The clock's time is not that of one core type, nor of an uncore PMU. */
	clock = find_clock(counts, place);
	if (can_divide_by(clock) && !line->event->cpus && !*line->event->unit)
		return rate_metric(line, clock);
	return (struct metric){};
}
