// SPDX-License-Identifier: GPL-2.0-only
/*
 * A fabric library's statistics: counters that are cheap enough to read around every
 * message, because a read needs no system call where the machine allows that.
 *
 * usage: read_registers [EVENTS]
 */
#define _GNU_SOURCE 1	/* NOLINT(bugprone-reserved-identifier,cert-dcl*) */
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#include <upmc.h>

#define NR_MESSAGES 100

/* Each message lands in a fresh page. */
static int receive(void)
{
	size_t size = (size_t)getpagesize();
	volatile char *page = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		return -1;
	*page = 1;
	return munmap((void *)page, size);
}

static int report(struct upmc_counter *counter, unsigned int index)
{
	uint64_t least = UINT64_MAX;

	for (int i = 0; i < NR_MESSAGES; i++) {
		uint64_t before, after;

		if (upmc_counter_read(counter, index, &before) || receive() ||
		    upmc_counter_read(counter, index, &after))
			return -1;
		if (after - before < least)
			least = after - before;
	}
	printf("%" PRIu64 " %s for a message; %s\n", least, upmc_counter_event_name(counter, index),
	       upmc_counter_reads_register(counter, index) > 0 ? "read from its register" :
								 upmc_error());
	return 0;
}

int main(int argc, char **argv)
{
	const char *events = argc > 1 ? argv[1] : "{cycles,instructions},page-faults";
	struct upmc_counter *counter = upmc_counter_open(events, NULL);
	int err = !counter;

	for (unsigned int i = 0; !err && i < upmc_counter_nr_events(counter); i++)
		err = report(counter, i);
	if (err)
		fprintf(stderr, "%s\n", upmc_error());
	upmc_counter_close(counter);
	return !!err;
}
