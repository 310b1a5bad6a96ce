// SPDX-License-Identifier: LGPL-2.1-or-later
#include <ctype.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#include "near.h"

#define FAR SIZE_MAX

/* Levenshtein's distance, whatever the letter case; or FAR once it must exceed @limit. */
static size_t edits(const char *a, const char *b, size_t len, size_t limit)
{
	size_t row[UPMC_NEAR_SIZE];

	for (size_t j = 0; j <= len; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++, least = row[0];

		for (size_t j = 1; j <= len; j++) {
			size_t replaced = diagonal + (tolower((unsigned char)*a) !=
						      tolower((unsigned char)b[j - 1]));

			diagonal = row[j];
			row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
			least = MIN(least, row[j]);
		}
		if (least > limit)
			return FAR;
	}
	return row[len] > limit ? FAR : row[len];
}

static size_t distance(const char *wanted, const char *name)
{
	size_t wanted_len = strlen(wanted), len = strlen(name);
	size_t limit = wanted_len < 5 ? 1 : wanted_len < 16 ? 2 : 3, found = FAR;

	if (len >= UPMC_NEAR_SIZE)
		return FAR;
	if (len <= wanted_len + limit && wanted_len <= len + limit)
		found = edits(wanted, name, len, limit);
	if (found != FAR || wanted_len < 4 || len <= wanted_len)
		return found;
	if (strcasecmp(name + len - wanted_len, wanted) != 0)
		return strncasecmp(name, wanted, wanted_len) ? FAR : UPMC_NEAR_SIZE + len;
	/* A longer name ranks after misspellings, but for such as __arm64_sys_read for sys_read. */
	if (!strncmp(wanted, "sys_", 4) && !strncmp(name, "__", 2) && len - wanted_len <= 8)
		return 0;
	return limit + len - wanted_len;
}

void upmc_near_offer(struct upmc_near *near, const char *name)
{
	size_t how_far = distance(near->wanted, name), at = near->nr;

	if (how_far == FAR || (at == UPMC_MAX_NEAR && how_far >= near->distances[at - 1]))
		return;
	for (size_t i = 0; i < near->nr; i++)
		if (!strcasecmp(near->names[i], name))
			return;
	if (at == UPMC_MAX_NEAR)
		at--;
	else
		near->nr++;
	for (; at && near->distances[at - 1] > how_far; at--) {
		memcpy(near->names[at], near->names[at - 1], UPMC_NEAR_SIZE);
		near->distances[at] = near->distances[at - 1];
	}
	memcpy(near->names[at], name, strlen(name) + 1);
	near->distances[at] = how_far;
}

int upmc_near_visit(const char *name, const char *kind, void *near)
{
	upmc_near_offer(near, name);
	return 0;
}

const char *upmc_near_question(struct upmc_near *near, const char *otherwise)
{
	char *end = stpcpy(near->question, "did you mean ");

	for (size_t i = 0; i < near->nr; i++)
		end = stpcpy(stpcpy(end, near->names[i]), i + 1 < near->nr ? ", " : "?");
	return near->nr ? near->question : otherwise;
}
