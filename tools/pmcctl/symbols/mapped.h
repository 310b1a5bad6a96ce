/* SPDX-License-Identifier: GPL-2.0-only */
/* The file that a path means to another process. */
#ifndef PMCCTL_SYMBOLS_MAPPED_H
#define PMCCTL_SYMBOLS_MAPPED_H

#include <sys/types.h>

/*
 * Opens the file that @pid runs by the name @path, whatever has become of that name. If it
 * maps none, it is the one that it would get now, or else ours. Returns -1 as open() does.
 */
int open_as_mapped(pid_t pid, const char *path);

#endif
