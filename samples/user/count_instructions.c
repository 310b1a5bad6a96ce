// SPDX-License-Identifier: GPL-2.0-only
/*
 * A proof assistant's instruction counter: open it, peek at it, and drop it.
 *
 * usage: count_instructions [EVENT]
 */
#include <inttypes.h>
#include <stdio.h>
#include <upmc.h>

static void prove(unsigned int steps)
{
	for (volatile unsigned int i = 0; i < steps; i++)
		continue;
}

int main(int argc, char **argv)
{
	const char *event = argc > 1 ? argv[1] : "instructions";
	struct upmc_counter *counter = upmc_counter_open(event, NULL);
	int err = !counter;

	for (unsigned int steps = 100000; !err && steps <= 400000; steps *= 2) {
		uint64_t before, after;

		err = upmc_counter_read(counter, 0, &before);
		prove(steps);
		if (!err)
			err = upmc_counter_read(counter, 0, &after);
		if (!err)
			printf("%u steps took %" PRIu64 " %s\n", steps, after - before, event);
	}
	if (err)
		fprintf(stderr, "%s\n", upmc_error());
	upmc_counter_close(counter);
	return !!err;
}
