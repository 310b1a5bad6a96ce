// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness.h"
#include "sandbox.h"

static char root[PATH_MAX];

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	return remove(path);
}

static void remove_sandbox(void)
{
	nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void make_sandbox(void)
{
	snprintf(root, sizeof(root), "%s/pmc-fuzz-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	EXPECT(mkdtemp(root) && !atexit(remove_sandbox), root);
	unsetenv("SYSFS_PATH");
}

/* It lasts until the next call. A path that might lead out becomes one that names nothing. */
static char *inside(const char *path)
{
	static char full[PATH_MAX];

	if (strstr(path, "..") ||
	    (size_t)snprintf(full, sizeof(full), "%s/%s", root, path) >= sizeof(full))
		*full = '\0';
	return full;
}

static void make_parents(char *path)
{
	for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
}

void put_file(const char *path, const void *data, size_t size)
{
	char *full = inside(path);
	int fd;

	if (access(full, F_OK))
		make_parents(full);
	/* With O_TRUNC, ext4 would write every input to the disk. */
	fd = open(full, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	EXPECT(fd >= 0 && write(fd, data, size) == (ssize_t)size, full);
	EXPECT(!ftruncate(fd, (off_t)size) && !close(fd), full);
}

void put_string(const char *path, const char *text)
{
	put_file(path, text, strlen(text));
}

void put_testlib(const char *path)
{
	char program[PATH_MAX], testlib[2 * PATH_MAX];

	EXPECT(realpath("/proc/self/exe", program), "");
	snprintf(testlib, sizeof(testlib), "%.*stestlib.so", (int)(basename(program) - program),
		 program);
	make_parents(inside(path));
	EXPECT(!access(testlib, R_OK) && !symlink(testlib, inside(path)), testlib);
}

int sandbox_access(const char *path, int mode)
{
	return access(inside(path), mode);
}

int sandbox_faccessat(int dir, const char *path, int mode, int flags)
{
	return faccessat(dir, dir == AT_FDCWD ? inside(path) : path, mode, flags);
}

FILE *sandbox_fopen(const char *path, const char *mode)
{
	return fopen(inside(path), mode);
}

/* So that a plain file can play /dev/pmc. */
int sandbox_ioctl(int fd, unsigned long request, ...)
{
	return 0;
}

int sandbox_open(const char *path, int flags, ...)
{
	return open(inside(path), flags, 0600);
}

DIR *sandbox_opendir(const char *path)
{
	return opendir(inside(path));
}

int sandbox_scandir(const char *path, struct dirent ***entries,
		    int (*filter)(const struct dirent *),
		    int (*compare)(const struct dirent **, const struct dirent **))
{
	return scandir(inside(path), entries, filter, compare);
}

int sandbox_stat(const char *path, struct stat *status)
{
	return stat(inside(path), status);
}
