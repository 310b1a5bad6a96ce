/* SPDX-License-Identifier: GPL-2.0-only */
/* A temporary folder that stands in for the product's whole file system. */
#ifndef FUZZ_SANDBOX_H
#define FUZZ_SANDBOX_H

#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>

void make_sandbox(void);

/* These make the folders too. */
void put_file(const char *path, const void *data, size_t size);
void put_string(const char *path, const char *text);
/* The library that the Makefile builds from testlib/. */
void put_testlib(const char *path);

/* The Makefile turns the product's calls into these. */
int sandbox_access(const char *path, int mode);
int sandbox_faccessat(int dir, const char *path, int mode, int flags);
FILE *sandbox_fopen(const char *path, const char *mode);
int sandbox_ioctl(int fd, unsigned long request, ...);
int sandbox_open(const char *path, int flags, ...);
DIR *sandbox_opendir(const char *path);
int sandbox_scandir(const char *path, struct dirent ***entries,
		    int (*filter)(const struct dirent *),
		    int (*compare)(const struct dirent **, const struct dirent **));
int sandbox_stat(const char *path, struct stat *status);

#endif
