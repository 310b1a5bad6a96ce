/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A Go program's own table of its functions, which stripping leaves in. */
#ifndef UPMC_UTIL_GO_H
#define UPMC_UTIL_GO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void (*upmc_go_function_fn)(const char *name, uint64_t address, uint64_t size, void *data);

bool upmc_is_go_table(const char *section_name);
/* It finds none in a table that is damaged, or from before Go 1.18. Names point into @table. */
void upmc_walk_go_functions(const void *table, size_t size, upmc_go_function_fn fn, void *data);

#endif
