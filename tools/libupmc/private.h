/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Memory that a forked child sees as zeroes. The child has none of perf's
 * mappings, and so must have no pointer to one. Unlike pthread_atfork(), this
 * also covers a bare clone().
 */
#ifndef UPMC_PRIVATE_H
#define UPMC_PRIVATE_H

#include <stddef.h>

/* Returns NULL with a message if it fails. */
void *upmc_private_alloc(size_t size);
/* NULL is ignored. */
void upmc_private_free(void *memory, size_t size);

/* The message for an object that is used in a child. Returns -ESTALE. */
int upmc_fail_forked(const char *what);

#endif
