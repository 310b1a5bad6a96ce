// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: self_count EVENTS [TICKS CPU]...
 *
 * Ticks so often on each CPU, and prints what libupmc's counter read, or its error.
 * EVENTS may be "attr", for cycles by number.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "helpers.h"

static struct upmc_counter *open_counter(const char *events)
{
	const struct perf_event_attr cycles = { .type = PERF_TYPE_HARDWARE };

	if (!strcmp(events, "attr"))
		return upmc_counter_open_attrs(&cycles, 1, sizeof(cycles), NULL);
	return upmc_counter_open(events, NULL);
}

int main(int argc, char **argv)
{
	struct upmc_counter *counter = argc > 1 ? open_counter(argv[1]) : NULL;
	int err = !counter;

	/* Each of these reaches the core types one after another. */
	for (int i = 0; !err && i < 20; i++) {
		tick_on(i % 2, 7);
		err = upmc_counter_stop(counter) || upmc_counter_start(counter) ||
		      (i % 2 && upmc_counter_reset(counter));
	}
	for (int i = 2; !err && i + 1 < argc; i += 2) {
		tick_on((int)strtol(argv[i + 1], NULL, 10), strtoull(argv[i], NULL, 10));
		err = upmc_counter_stop(counter) || upmc_counter_start(counter);
	}
	for (unsigned int i = 0; !err && i < upmc_counter_nr_events(counter); i++) {
		uint64_t value;

		err = upmc_counter_read(counter, i, &value);
		if (!err)
			printf("%" PRIu64 "\n", value);
	}
	if (err)
		fprintf(stderr, "%s\n", upmc_error());
	upmc_counter_close(counter);
	return !!err;
}
