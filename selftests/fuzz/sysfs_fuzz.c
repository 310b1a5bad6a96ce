// SPDX-License-Identifier: GPL-2.0-only
/* What a PMU's driver says of itself. Each line of the input is one of its files. */
#include <stdlib.h>
#include <string.h>

#include "capture.h"
#include "commands.h"
#include "harness.h"
#include "sandbox.h"

enum {
	TYPE,
	CPUMASK,
	FORMAT,
	ALIAS,
	SCALE,
	UNIT,
	NR_FILES
};

#define PMU(path) "/sys/bus/event_source/devices/box/" path

static const char *const paths[NR_FILES] = {
	PMU("type"), PMU("cpumask"), PMU("format/term"), PMU("events/alias"),
	PMU("events/alias.scale"), PMU("events/alias.unit"),
};

void set_up(void)
{
}

/* Of a format that is only partly understood, some bits would go to the wrong place. */
static void check_format(char *const *lines)
{
	struct upmc_events *events = upmc_events_parse("box/term=1/");
	const char *bits = strchr(lines[FORMAT], ':');

	if (!events)
		return;
	EXPECT(upmc_events_get(events, 0)->type ==
	       strtoull(lines[TYPE], NULL, strpbrk(lines[TYPE], "xX") ? 16 : 10), lines[TYPE]);
	EXPECT(bits && !bits[1 + strspn(bits + 1, "0123456789abcdefABCDEFxX,- \t\v\f\r")],
	       lines[FORMAT]);
	upmc_events_free(events);
}

/* A result with any other scale could not be read again. */
static void check_scale(char *const *lines)
{
	struct upmc_events *events = upmc_events_parse("box/alias/");
	double scale = events ? upmc_events_get(events, 0)->scale : 1;

	EXPECT(scale > 0 && scale <= 0x1p64, lines[SCALE]);
	upmc_events_free(events);
}

void fuzz(char *data, size_t size)
{
	char *lines[NR_FILES];

	if (split_lines(data, lines, NR_FILES) < NR_FILES)
		return;
	for (int i = 0; i < NR_FILES; i++)
		put_string(paths[i], lines[i]);
	check_format(lines);
	check_scale(lines);
	run_captured(&list_command, WORDS("list", "--resolve", "box/alias,term=1/"));
}
