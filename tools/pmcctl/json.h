/* SPDX-License-Identifier: GPL-2.0-only */
/* Building JSON. Running out of memory ends the program. */
#ifndef PMCCTL_JSON_H
#define PMCCTL_JSON_H

#include <json-c/json.h>
#include <stdbool.h>
#include <stdio.h>

/* With a NULL @key, @parent is an array. Returns @value. */
json_object *put(json_object *parent, const char *key, json_object *value);
void put_null(json_object *parent, const char *key);
void put_count(json_object *parent, const char *key, uint64_t value);
void put_text(json_object *parent, const char *key, const char *text);
void put_flag(json_object *parent, const char *key, bool value);

/* Frees it too. */
void print_json_object(FILE *out, json_object *object, bool one_line);

#endif
