// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <string.h>

#include "lib/text.h"
#include "ratios.h"

/* Finds the label made of @stem_len bytes of @like, @ending, and the modifiers of @like; or -1. */
static int find_event(const char *const *labels, unsigned int nr, const char *like, int stem_len,
		      const char *ending)
{
	char label[2 * KPMC_LABEL_SIZE];

	snprintf(label, sizeof(label), "%.*s%s%s", stem_len, like, ending, strchrnul(like, ':'));
	for (unsigned int i = 0; i < nr; i++)
		if (!strcmp(labels[i], label))
			return (int)i;
	return -1;
}

bool find_ratio(const char *const *labels, unsigned int nr, unsigned int index, struct ratio *ratio)
{
	static const char *const cycles[] = { "cycles", "cpu-cycles" };
	/*
	 * What follows "cache", "branch" or "LLC-load" in the name of the event for all
	 * accesses.
	 */
	static const char *const accesses[] = { "s", "es", "-references", "-instructions" };
	const char *label = labels[index], *modes = strchrnul(label, ':');
	int len = (int)(modes - label), stem_len = len - (int)strlen("-misses"), found = -1;

	*ratio = (struct ratio){ .numerator = index };
	if (len == strlen("instructions") && !strncmp(label, "instructions", (size_t)len)) {
		snprintf(ratio->name, sizeof(ratio->name), "ipc%s", modes);
		for (size_t i = 0; found < 0 && i < ARRAY_SIZE(cycles); i++)
			found = find_event(labels, nr, label, 0, cycles[i]);
	} else if (stem_len > 0 && !strncmp(label + stem_len, "-misses", strlen("-misses"))) {
		snprintf(ratio->name, sizeof(ratio->name), "%.*s-miss-rate%s", stem_len, label,
			 modes);
		ratio->is_rate = true;
		for (size_t i = 0; found < 0 && i < ARRAY_SIZE(accesses); i++)
			found = find_event(labels, nr, label, stem_len, accesses[i]);
	}
	ratio->denominator = (unsigned int)found;
	return found >= 0;
}
