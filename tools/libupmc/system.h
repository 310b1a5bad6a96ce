/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Only upmc_walk_dir() sets a message. */
#ifndef UPMC_SYSTEM_H
#define UPMC_SYSTEM_H

#include <dirent.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Decimal, or hexadecimal after "0x". Returns 0 or -EINVAL. */
int upmc_parse_number(const char *text, size_t len, uint64_t *value);

/* These read the file at a path made like printf's, without its trailing space. */
__attribute__((format(printf, 2, 3)))
int upmc_read_number(uint64_t *value, const char *format, ...);
__attribute__((format(printf, 3, 4)))
int upmc_read_text(char *text, size_t size, const char *format, ...);

/* Letter case counts for nothing here. */
bool upmc_same_word(const char *a, const char *b);
bool upmc_glob_matches(const char *pattern, const char *name);
bool upmc_is_glob(const char *text);
char *upmc_to_lower(char *text);

/*
 * Finds the entry of @dir called @name, in that letter case or else in any,
 * and writes its own spelling back to @name.
 */
int upmc_find_entry(const char *dir, char *name);

/* Calls @fn in order until it returns non-zero. A missing directory is empty. */
typedef int (*upmc_entry_fn)(const struct dirent *entry, void *data);
int upmc_walk_dir(const char *dir, upmc_entry_fn fn, void *data);

#endif
