// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "near.h"
#include "text.h"

#define MAX_COMPARED	128
#define FAR		SIZE_MAX

/* Levenshtein's distance, whatever the letter case; or FAR once it must exceed @limit. */
static size_t edits(const char *a, const char *b, size_t len, size_t limit)
{
	size_t row[MAX_COMPARED + 1];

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

	if (len <= MAX_COMPARED && len <= wanted_len + limit && wanted_len <= len + limit)
		found = edits(wanted, name, len, limit);
	if (found != FAR || wanted_len < 4 || len <= wanted_len ||
	    strcasecmp(name + len - wanted_len, wanted) != 0)
		return found;
	/* A longer name ranks after misspellings, but for such as __arm64_sys_read for sys_read. */
	if (!strncmp(wanted, "sys_", 4) && !strncmp(name, "__", 2) && len - wanted_len <= 8)
		return 0;
	return limit + len - wanted_len;
}

void near_offer(struct near *near, const char *name)
{
	size_t how_far = distance(near->wanted, name), at = near->nr;

	if (how_far == FAR || (at == MAX_NEAR && how_far >= near->distances[at - 1]))
		return;
	for (size_t i = 0; i < near->nr; i++)
		if (!strcmp(near->names[i], name))
			return;
	if (at == MAX_NEAR)
		free(near->names[--at]);
	else
		near->nr++;
	for (; at && near->distances[at - 1] > how_far; at--) {
		near->names[at] = near->names[at - 1];
		near->distances[at] = near->distances[at - 1];
	}
	near->names[at] = format_text("%s", name);
	near->distances[at] = how_far;
}

char *near_conclude(struct near *near)
{
	char *list = NULL, *question;

	for (size_t i = 0; i < near->nr; i++) {
		append_text(&list, ", ", near->names[i]);
		free(near->names[i]);
	}
	question = list ? format_text("did you mean %s?", list) : NULL;
	free(list);
	return question;
}
