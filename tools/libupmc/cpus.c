// SPDX-License-Identifier: LGPL-2.1-or-later
#include <inttypes.h>
#include <limits.h>
#include <sys/param.h>

#include "common/port.h"
#include "cpus.h"
#include "error.h"
#include "system.h"

static int parse_range(const char *text, size_t len, uint64_t *first, uint64_t *last)
{
	const char *dash = memchr(text, '-', len);
	size_t first_len = dash ? (size_t)(dash - text) : len;

	if (upmc_parse_number(text, first_len, first))
		return -EINVAL;
	*last = *first;
	if (dash && upmc_parse_number(dash + 1, len - first_len - 1, last))
		return -EINVAL;
	return *first <= *last ? 0 : -EINVAL;
}

int upmc_parse_cpus(const char *list, uint8_t *bitmap, unsigned int nr_cpus)
{
	const char *text = list;
	bool any = false;

	for (;;) {
		uint64_t first, last;
		size_t len;

		while (*text == ',' || kpmc_is_space(*text))
			text++;
		if (!*text && any)
			return 0;
		len = strcspn(text, ",");
		if (parse_range(text, len, &first, &last))
			return upmc_fail(EINVAL, "bad CPU list '%.*s': write it like 0-3,6",
					 UPMC_QUOTE_MAX, list);
		if (last >= nr_cpus)
			return upmc_fail(ENXIO, "there is no CPU %" PRIu64 ": choose from 0-%u",
					 last, nr_cpus - 1);
		for (; first <= last; first++)
			bitmap[first / 8] |= 1U << first % 8;
		any = true;
		text += len;
	}
}

int upmc_next_cpu(const char *list, int cpu)
{
	uint64_t from = (uint64_t)cpu + 1, next = INT_MAX;

	while (*list) {
		size_t len = strcspn(list, ",");
		uint64_t first, last;

		if (!parse_range(list, len, &first, &last) && last >= from)
			next = MIN(next, MAX(first, from));
		list += len + (list[len] == ',');
	}
	return next < INT_MAX ? (int)next : -1;
}

bool upmc_has_cpu(const char *list, int cpu)
{
	return cpu >= 0 && upmc_next_cpu(list, cpu - 1) == cpu;
}
