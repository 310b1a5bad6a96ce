// SPDX-License-Identifier: GPL-2.0-only
/* Lists of CPUs, which have two readers that must agree, and the numbers in them. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cpus.h"
#include "harness.h"
#include "system.h"

#define MAX_CPUS 72

void set_up(void)
{
}

static void try_number(const char *text, size_t len)
{
	uint64_t value, again;
	char escaped[32];

	if (upmc_parse_number(text, len, &value))
		return;
	EXPECT(!memchr(text, '-', len), text);
	snprintf(escaped, sizeof(escaped), "%#" PRIx64, value);
	EXPECT(!upmc_parse_number(escaped, strlen(escaped), &again) && again == value, text);
}

void fuzz(char *data, size_t size)
{
	uint8_t bitmap[MAX_CPUS / 8] = {};
	int err, next = upmc_next_cpu(data, -1);

	try_number(data, strlen(data));
	forget_error();
	err = upmc_parse_cpus(data, bitmap, MAX_CPUS);
	if (err) {
		expect_reason(err);
		return;
	}
	EXPECT(next >= 0, data);
	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		bool is_set = bitmap[cpu / 8] & 1U << cpu % 8;

		EXPECT(is_set == (cpu == next) && is_set == upmc_has_cpu(data, cpu), data);
		if (is_set)
			next = upmc_next_cpu(data, cpu);
	}
	EXPECT(next == -1, data);
}
