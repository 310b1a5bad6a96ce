/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Taking a caller's options. */
#ifndef UPMC_OPTS_H
#define UPMC_OPTS_H

#include <stddef.h>
#include <stdint.h>

#define UPMC_END_OF(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))

/* Copies a caller's size-first struct, which may be older or newer than ours. */
int upmc_copy_opts(void *ours, size_t size, size_t min_size, const void *theirs);

int upmc_check_flags(uint32_t flags, uint32_t known);
/* Checks a process or thread id. 0, for none, is accepted. */
int upmc_check_task(int64_t id);

#endif
