// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "fields.h"
#include "lib/text.h"

void mark_bad(struct json_reader *reader, const char *key)
{
	reader->bad_key = reader->bad_key ?: key;
}

static json_object *find(json_object *object, const char *key)
{
	return json_object_is_type(object, json_type_object) ? json_object_object_get(object, key) :
							       NULL;
}

bool has(json_object *object, const char *key)
{
	return find(object, key);
}

json_object *get(struct json_reader *reader, json_object *object, const char *key, json_type type)
{
	json_object *value = find(object, key);

	if (json_object_is_type(value, type))
		return value;
	mark_bad(reader, key);
	return NULL;
}

size_t length_of(json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

/* Some tools that rewrite JSON make 1e+17 or 5.0 of a whole number. */
uint64_t get_count(struct json_reader *reader, json_object *object, const char *key, uint64_t most)
{
	json_object *value = find(object, key);
	double real = get_real(reader, object, key);
	uint64_t count = real < 0x1p64 ? (uint64_t)real : 0;

	if (json_object_is_type(value, json_type_int))
		count = json_object_get_uint64(value);
	else if ((double)count != real)
		mark_bad(reader, key);
	if (count <= most)
		return count;
	mark_bad(reader, key);
	return 0;
}

int64_t get_signed(struct json_reader *reader, json_object *object, const char *key)
{
	return json_object_get_int64(get(reader, object, key, json_type_int));
}

double get_real(struct json_reader *reader, json_object *object, const char *key)
{
	json_object *value = find(object, key);
	double real = json_object_get_double(value);

	if ((json_object_is_type(value, json_type_int) ||
	     json_object_is_type(value, json_type_double)) && real >= 0 && real <= 0x1p64)
		return real;
	mark_bad(reader, key);
	return 0;
}

bool get_flag(struct json_reader *reader, json_object *object, const char *key)
{
	return has(object, key) &&
	       json_object_get_boolean(get(reader, object, key, json_type_boolean));
}

char *get_text(struct json_reader *reader, json_object *object, const char *key)
{
	json_object *value = get(reader, object, key, json_type_string);

	return make_printable(xstrdup(value ? json_object_get_string(value) : ""));
}

void copy_text(struct json_reader *reader, json_object *object, const char *key, char *text,
	       size_t size)
{
	char *whole = has(object, key) ? get_text(reader, object, key) : NULL;

	if (whole && (size_t)snprintf(text, size, "%s", whole) >= size)
		mark_bad(reader, key);
	free(whole);
}

unsigned int get_word(struct json_reader *reader, json_object *object, const char *key,
		      const char *const *words, size_t nr)
{
	json_object *value = get(reader, object, key, json_type_string);

	for (unsigned int i = 0; value && i < nr; i++)
		if (!strcmp(json_object_get_string(value), words[i]))
			return i;
	mark_bad(reader, key);
	return 0;
}
