// SPDX-License-Identifier: GPL-2.0-only
/* A set's readings as lines of text. */
#include <inttypes.h>
#include <string.h>

#include "table.h"

#define NAME_WIDTH 24

static bool has_count(const struct upmc_reading *reading)
{
	return reading->flags & UPMC_READING_COUNTED;
}

static bool was_multiplexed(const struct upmc_reading *reading)
{
	return has_count(reading) && reading->running_ns &&
	       reading->running_ns < reading->enabled_ns;
}

/* Rounded down, so that a partial count never claims 100%. */
static double percent_running(const struct upmc_reading *reading)
{
	double share = (double)reading->running_ns / (double)reading->enabled_ns;

	return (double)(unsigned int)(share * 10000) / 100;
}

static uint64_t estimate(const struct upmc_reading *reading)
{
	if (!was_multiplexed(reading))
		return reading->count;
	return (uint64_t)((long double)reading->count * reading->enabled_ns / reading->running_ns);
}

static void print_no_count(FILE *out, const struct upmc_reading *reading)
{
	fprintf(out, "%18s",
		reading->state == UPMC_STATE_UNSUPPORTED ? "<not supported>" : "<not counted>");
}

static bool is_named(const char *name, const char *base, const char *modifiers)
{
	return !strncmp(name, base, strlen(base)) && !strcmp(name + strlen(base), modifiers);
}

/* Instructions per cycle, if both were counted in the same modes. */
static bool find_ipc(const struct upmc_set *set, unsigned int index,
		     const struct upmc_reading *readings, double *ipc)
{
	const char *name = upmc_set_event_name(set, index);
	const char *modifiers = strchrnul(name, ':');

	if (!is_named(name, "instructions", modifiers) || !has_count(&readings[index]))
		return false;
	for (unsigned int i = 0; i < upmc_set_nr_events(set); i++) {
		name = upmc_set_event_name(set, i);
		if ((is_named(name, "cycles", modifiers) ||
		     is_named(name, "cpu-cycles", modifiers)) &&
		    has_count(&readings[i]) && readings[i].count) {
			*ipc = (double)estimate(&readings[index]) / (double)estimate(&readings[i]);
			return true;
		}
	}
	return false;
}

/* Pads the name only if something follows it. */
static void print_name(FILE *out, const char *name, bool more)
{
	fprintf(out, " %-*s", more ? NAME_WIDTH : 0, name);
}

static void print_partial(FILE *out, const struct upmc_reading *reading)
{
	if (reading->flags & UPMC_READING_PARTIAL)
		fputs(" (not on all CPUs)", out);
}

void print_estimate_row(FILE *out, const struct upmc_set *set, unsigned int index,
			const struct upmc_reading *readings)
{
	const struct upmc_reading *reading = &readings[index];
	bool lost = reading->state == UPMC_STATE_EVICTED || reading->state == UPMC_STATE_OFFLINE;
	bool clock = upmc_set_event_is_clock(set, index);
	double ipc = 0;
	bool has_ipc = find_ipc(set, index, readings, &ipc);

	if (!has_count(reading))
		print_no_count(out, reading);
	else if (clock)
		fprintf(out, "%18.2f", (double)estimate(reading) / 1e6);
	else
		fprintf(out, "%18" PRIu64, estimate(reading));
	fprintf(out, " %-4s", clock ? "msec" : "");
	print_name(out, upmc_set_event_name(set, index),
		   has_ipc || lost || was_multiplexed(reading));
	if (has_ipc)
		fprintf(out, " # %.2f insn per cycle", ipc);
	if (was_multiplexed(reading))
		fprintf(out, " (scaled from %.2f%%)", percent_running(reading));
	if (lost)
		fprintf(out, " (%s)", upmc_state_name(reading->state));
	print_partial(out, reading);
	fputc('\n', out);
}

void print_count_row(FILE *out, const struct upmc_set *set, unsigned int index,
		     const struct upmc_reading *readings)
{
	const struct upmc_reading *reading = &readings[index];

	if (has_count(reading))
		fprintf(out, "%18" PRIu64, reading->count);
	else
		print_no_count(out, reading);
	fprintf(out, " %-4s", upmc_set_event_is_clock(set, index) ? "ns" : "");
	print_name(out, upmc_set_event_name(set, index), true);
	fprintf(out, " %s", upmc_state_name(reading->state));
	if (was_multiplexed(reading))
		fprintf(out, " (counted %.2f%% of the time)", percent_running(reading));
	print_partial(out, reading);
	fputc('\n', out);
}

static int print_rows(FILE *out, struct upmc_set *set, int cpu, row_fn print_row)
{
	struct upmc_reading readings[UPMC_MAX_EVENTS];
	int nr = upmc_set_read(set, cpu, readings, UPMC_MAX_EVENTS, sizeof(*readings));
	int counted = 0;

	for (int i = 0; i < nr; i++) {
		if (cpu != UPMC_CPU_TOTAL)
			fprintf(out, "CPU%-4d", cpu);
		print_row(out, set, (unsigned int)i, readings);
		counted += has_count(&readings[i]);
	}
	return nr < 0 ? nr : counted;
}

int print_table(FILE *out, struct upmc_set *set, bool per_cpu, row_fn print_row)
{
	int cpu = upmc_set_next_cpu(set, -1);
	int counted = 0;

	if (!per_cpu || cpu < 0)
		return print_rows(out, set, UPMC_CPU_TOTAL, print_row);
	for (; cpu >= 0; cpu = upmc_set_next_cpu(set, cpu)) {
		int rows = print_rows(out, set, cpu, print_row);

		if (rows < 0)
			return rows;
		counted += rows;
	}
	return counted;
}
