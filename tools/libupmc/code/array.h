/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_CODE_ARRAY_H
#define UPMC_CODE_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Adds @element to *@array, which has only ever grown by this. False without memory. */
static inline bool upmc_append_bytes(void *array, size_t *nr, const void *element, size_t size)
{
	char *all;

	memcpy(&all, array, sizeof(all));
	if (!(*nr & (*nr - 1))) {
		all = reallocarray(all, *nr ? 2 * *nr : 1, size);
		if (!all)
			return false;
		memcpy(array, &all, sizeof(all));
	}
	memcpy(all + (*nr)++ * size, element, size);
	return true;
}

#define upmc_append(array, nr, ...) \
	upmc_append_bytes(&(array), &(nr), &(typeof(*(array))) { __VA_ARGS__ }, sizeof(*(array)))

#endif
