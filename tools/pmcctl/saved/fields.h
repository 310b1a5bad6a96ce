/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Typed values from JSON that may hold anything. When a key is missing or wrong, these record it
 * in @bad_key and return a zero or empty value, so the caller checks only once, at the end.
 */
#ifndef PMCCTL_SAVED_FIELDS_H
#define PMCCTL_SAVED_FIELDS_H

#include <json-c/json.h>
#include <stdbool.h>
#include <stdint.h>

struct json_reader {
	const char *bad_key;	/* the first key that was missing or wrong; or NULL */
};

void mark_bad(struct json_reader *reader, const char *key);
/* Whether @key is there, with a value other than null. */
bool has(json_object *object, const char *key);

json_object *get(struct json_reader *reader, json_object *object, const char *key, json_type type);
/* Returns 0 for anything but an array. */
size_t length_of(json_object *array);
uint64_t get_count(struct json_reader *reader, json_object *object, const char *key, uint64_t most);
int64_t get_signed(struct json_reader *reader, json_object *object, const char *key);
/* The value must not be negative. */
double get_real(struct json_reader *reader, json_object *object, const char *key);
/* False if it is missing. */
bool get_flag(struct json_reader *reader, json_object *object, const char *key);
/* Printable, and to be freed. */
char *get_text(struct json_reader *reader, json_object *object, const char *key);
/* The same into @text, if the key is there. */
void copy_text(struct json_reader *reader, json_object *object, const char *key, char *text,
	       size_t size);
/* Returns the index of the value among the @nr @words. */
unsigned int get_word(struct json_reader *reader, json_object *object, const char *key,
		      const char *const *words, size_t nr);

#endif
