// SPDX-License-Identifier: GPL-2.0-only
#include <json-c/json.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "harness.h"
#include "lib/text.h"
#include "syntax.h"

/* Moves @text past it. Returns -1 for bytes that are not UTF-8. */
static long take_character(const char **text)
{
	static locale_t utf8;
	mbstate_t state = {};
	locale_t before;
	wchar_t code;
	size_t len;

	if ((unsigned char)**text < 0x80)
		return *(*text)++;
	utf8 = utf8 ?: check_alloc(newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL));
	before = uselocale(utf8);
	len = mbrtowc(&code, *text, strnlen(*text, 4), &state);
	uselocale(before);
	if (len > 4 || code > 0x10ffff)
		return -1;
	*text += len;
	return code;
}

bool is_printable(const char *text, const char *allowed)
{
	while (*text) {
		long code = take_character(&text);

		if (code < ' ' ? code < 0 || !strchr(allowed, (int)code) :
				 code >= 0x7f && code < 0xa0)
			return false;
	}
	return true;
}

char *take_csv_field(const char **text, const char *separator)
{
	char *field = xcalloc(strcspn(*text, "\n") + 1, 1), *end = field;
	const char *c = *text;
	size_t len = strlen(separator);

	if (*c == '"') {
		for (c++; *c != '"' || *++c == '"'; c++) {
			EXPECT(*c && *c != '\n', *text);
			*end++ = *c;
		}
	} else {
		while (*c && *c != '\n' && *c != '"' && strncmp(c, separator, len) != 0)
			*end++ = *c++;
	}
	EXPECT(*c == '\n' || !strncmp(c, separator, len), *text);
	*text = c;
	return field;
}

void expect_csv(const char *text)
{
	size_t nr_columns = 0;

	for (const char *c = text; *c;) {
		size_t nr_fields = 0;

		do {
			free(take_csv_field(&c, ","));
			nr_fields++;
		} while (*c++ == ',');
		nr_columns = nr_columns ?: nr_fields;
		EXPECT(nr_fields == nr_columns, text);
	}
}

void expect_json(const char *text)
{
	json_tokener *tokener = check_alloc(json_tokener_new());

	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_ALLOW_TRAILING_CHARS);
	while (*(text += strspn(text, "\n"))) {
		json_object *root = json_tokener_parse_ex(tokener, text, (int)strlen(text));

		EXPECT(json_object_is_type(root, json_type_object), text);
		text += json_tokener_get_parse_end(tokener);
		json_object_put(root);
		json_tokener_reset(tokener);
	}
	json_tokener_free(tokener);
}
