// SPDX-License-Identifier: GPL-2.0-only
/* A set's readings as lines of text. */
#include <inttypes.h>

#include "set.h"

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

static void print_no_count(FILE *out, const struct upmc_reading *reading)
{
	fprintf(out, "%18s",
		reading->state == UPMC_STATE_UNSUPPORTED ? "<not supported>" : "<not counted>");
}

static void print_row(FILE *out, const struct upmc_set *set, unsigned int index,
		      const struct upmc_reading *reading)
{
	if (has_count(reading))
		fprintf(out, "%18" PRIu64, reading->count);
	else
		print_no_count(out, reading);
	fprintf(out, " %-4s", upmc_set_event_is_clock(set, index) ? "ns" : "");
	fprintf(out, " %-*s %s", NAME_WIDTH, upmc_set_event_name(set, index),
		upmc_state_name(reading->state));
	if (was_multiplexed(reading))
		fprintf(out, " (counted %.2f%% of the time)", percent_running(reading));
	if (reading->flags & UPMC_READING_PARTIAL)
		fputs(" (not on all CPUs)", out);
	if (reading->flags & UPMC_READING_GAP)
		fputs(" (missed a moment after a hotplug)", out);
	fputc('\n', out);
}

static int print_rows(FILE *out, struct upmc_set *set, int cpu)
{
	struct upmc_reading readings[UPMC_MAX_EVENTS];
	int nr = upmc_set_read(set, cpu, readings, UPMC_MAX_EVENTS, sizeof(*readings));

	for (int i = 0; i < nr; i++) {
		if (cpu != UPMC_CPU_TOTAL)
			fprintf(out, "CPU%-4d", cpu);
		print_row(out, set, (unsigned int)i, &readings[i]);
	}
	return nr < 0 ? nr : 0;
}

static void print_cpu_list(FILE *out, const struct upmc_set *set)
{
	const char *separator = "";

	for (int cpu = upmc_set_next_cpu(set, -1); cpu >= 0; cpu = upmc_set_next_cpu(set, cpu)) {
		int first = cpu;

		while (upmc_set_next_cpu(set, cpu) == cpu + 1)
			cpu++;
		fprintf(out, "%s%d", separator, first);
		if (cpu != first)
			fprintf(out, "-%d", cpu);
		separator = ",";
	}
}

static void print_heading(FILE *out, const struct upmc_set *set)
{
	fprintf(out, "%s: ", upmc_set_name(set));
	if (upmc_set_next_cpu(set, -1) >= 0) {
		fputs("CPU ", out);
		print_cpu_list(out, set);
	} else if (upmc_set_tid(set)) {
		fprintf(out, "thread %d", upmc_set_tid(set));
	} else {
		fputs("one thread", out);
	}
	fputs(upmc_set_flags(set) & UPMC_SET_MULTIPLEX ? ", not pinned" : ", pinned", out);
	if (upmc_set_owner(set) == UPMC_OWNER_KERNEL)
		fputs(", owned by a module", out);
	else if (upmc_set_owner(set) == UPMC_OWNER_FILE)
		fputs(", owned by a running program", out);
	fputc('\n', out);
}

int print_set(FILE *out, struct upmc_set *set, bool per_cpu)
{
	int cpu = upmc_set_next_cpu(set, -1), err = 0;

	print_heading(out, set);
	if (!per_cpu || cpu < 0)
		return print_rows(out, set, UPMC_CPU_TOTAL);
	for (; !err && cpu >= 0; cpu = upmc_set_next_cpu(set, cpu))
		err = print_rows(out, set, cpu);
	return err;
}
