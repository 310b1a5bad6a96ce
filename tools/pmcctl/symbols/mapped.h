/* SPDX-License-Identifier: GPL-2.0-only */
/* The file that a path means to another process. */
#ifndef PMCCTL_SYMBOLS_MAPPED_H
#define PMCCTL_SYMBOLS_MAPPED_H

#include <sys/types.h>

/*
 * Opens the file that the process @pid has mapped by the name @path, even if that file has since
 * been renamed or deleted. If it maps none, this opens what @path means in the process's root,
 * or else in ours. For a file that was renamed, @renamed is set to its new name, which the
 * caller frees. Returns -1 as open() does.
 */
int open_as_mapped(pid_t pid, const char *path, char **renamed);

#endif
