// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "lib/text.h"
#include "mutate_json.h"

static const char *const numbers[] = {
	"0", "1", "-1", "0.5", "0.999", "-0.0", "1e-320", "1e19", "1e999", "NaN", "99999", "999500",
	"2147483648", "4294967296", "281474976710656", "90071992547409.93", "9223372036854775807",
	"-9223372036854775808", "18446744073709551615", "null", "true", "false", "[]", "{}", "\"\"",
};

/* Repeated, these make names that are too long for some buffer, and are cut in a bad place. */
static const char *const pieces[] = {
	"x", ",", "\\\"", "\\\\", "\\n", "\\u0000", "\\u009b", "\\ud800", "\xc3\xa9",
	"\xe2\x82\xac", "=", " ", ":", "@",
};

struct mutation {
	char *text;
	unsigned int seed;
};

static size_t below(struct mutation *mutation, size_t limit)
{
	return (size_t)rand_r(&mutation->seed) % limit;
}

static void splice(struct mutation *mutation, size_t at, size_t len, const char *with)
{
	char *old = mutation->text;

	mutation->text = xasprintf("%.*s%s%s", (int)at, old, with, old + at + len);
	free(old);
}

static void change_value(struct mutation *mutation, size_t at)
{
	const char *colon = strchr(mutation->text + at, ':');

	if (colon && !strchr("{[", colon[1 + strspn(colon + 1, " ")]))
		splice(mutation, (size_t)(colon + 1 - mutation->text), strcspn(colon + 1, ",}]"),
		       numbers[below(mutation, ARRAY_SIZE(numbers))]);
}

/* Everywhere, since an event's name must match in several places. */
static void lengthen_word(struct mutation *mutation, size_t at)
{
	const char *piece = pieces[below(mutation, ARRAY_SIZE(pieces))];
	const char *quote = strchrnul(mutation->text + at, '"');
	char *word = xasprintf("%.4s", quote), *prefix = xstrdup(piece), *found;

	for (size_t nr = below(mutation, 1UL << below(mutation, 8)); nr; nr--)
		append_text(&prefix, "", piece);
	for (at = 0; *word && (found = strstr(mutation->text + at, word)); at += strlen(prefix)) {
		at = (size_t)(found + 1 - mutation->text);
		splice(mutation, at, 0, prefix);
	}
	free(prefix);
	free(word);
}

/* As the next element of an array; or at the top, as the next view. */
static void repeat_object(struct mutation *mutation, size_t at)
{
	const char *start = strchrnul(mutation->text + at, '{'), *end = start;
	char *copy;

	for (int depth = 0; *end && (depth || end == start); end++)
		depth += (*end == '{') - (*end == '}');
	copy = xasprintf("%.*s%s", (int)(end - start), start, at ? "," : "\n");
	splice(mutation, (size_t)(start - mutation->text), 0, copy);
	free(copy);
}

size_t mutate_json(uint8_t *data, size_t size, size_t most, unsigned int seed)
{
	struct mutation mutation = { memcpy(xcalloc(size + 1, 1), data, size), seed };
	size_t at = below(&mutation, strlen(mutation.text) + 1), way = below(&mutation, 8), len;

	if (way < 3)
		change_value(&mutation, at);
	else if (way < 5)
		lengthen_word(&mutation, at);
	else if (way == 5)
		repeat_object(&mutation, below(&mutation, 8) ? at : 0);
	len = strlen(mutation.text);
	if (way > 5 || len > most)
		len = LLVMFuzzerMutate(data, size, most);
	else
		memcpy(data, mutation.text, len);
	free(mutation.text);
	return len;
}
