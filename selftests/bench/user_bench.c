// SPDX-License-Identifier: GPL-2.0-only
/* Prints the instructions, the kernel's included, of the cheapest of many calls of a function. */
#include <stdio.h>
#include <stdlib.h>
#include <upmc.h>

#define RUNS 200

/* It has a frame, as most have. */
static __attribute__((noinline, used)) void bench_user(void)
{
	asm volatile("" : : "r" (__builtin_frame_address(0)));
}

int main(void)
{
	struct upmc_counter *counter = upmc_counter_open("instructions:uk", NULL);
	uint64_t least = UINT64_MAX, before, after;

	for (int i = 0; counter && i < RUNS; i++) {
		if (upmc_counter_read(counter, 0, &before))
			break;
		bench_user();
		if (upmc_counter_read(counter, 0, &after))
			break;
		if (after - before < least)
			least = after - before;
	}
	if (least == UINT64_MAX) {
		fprintf(stderr, "%s\n", upmc_error());
		return EXIT_FAILURE;
	}
	printf("%llu\n", (unsigned long long)least);
	return EXIT_SUCCESS;
}
