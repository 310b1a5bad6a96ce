// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reading sysfs, procfs and tracefs, whatever the locale. */
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/port.h"
#include "error.h"
#include "system.h"

int upmc_parse_number(const char *text, size_t len, uint64_t *value)
{
	char digits[32];
	char *end;

	while (len && kpmc_is_space(*text)) {
		text++;
		len--;
	}
	while (len && kpmc_is_space(text[len - 1]))
		len--;
	if (!len || len >= sizeof(digits) || *text < '0' || *text > '9')
		return -EINVAL;
	memcpy(digits, text, len);
	digits[len] = '\0';

	errno = 0;
	*value = strtoull(digits, &end, kpmc_lower(digits[1]) == 'x' ? 16 : 10);
	return errno || *end ? -EINVAL : 0;
}

static __attribute__((format(printf, 3, 0)))
int read_file(char *text, size_t size, const char *format, va_list args)
{
	char path[PATH_MAX];
	ssize_t len;
	int fd, err;

	/* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): both callers start it */
	if (vsnprintf(path, sizeof(path), format, args) >= (int)sizeof(path))
		return -ENAMETOOLONG;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	len = TEMP_FAILURE_RETRY(read(fd, text, size));
	err = len < 0 ? -errno : 0;
	close(fd);
	if (len < 0 || (size_t)len == size)
		return err ? err : -EFBIG;
	while (len && kpmc_is_space(text[len - 1]))
		len--;
	text[len] = '\0';
	return 0;
}

int upmc_read_text(char *text, size_t size, const char *format, ...)
{
	va_list args;
	int err;

	va_start(args, format);
	err = read_file(text, size, format, args);
	va_end(args);
	return err;
}

int upmc_read_number(uint64_t *value, const char *format, ...)
{
	char text[32] = "";
	va_list args;
	int err;

	va_start(args, format);
	err = read_file(text, sizeof(text), format, args);
	va_end(args);
	return err ? err : upmc_parse_number(text, strlen(text), value);
}

bool upmc_same_word(const char *a, const char *b)
{
	for (; *a && kpmc_lower(*a) == kpmc_lower(*b); a++)
		b++;
	return !*a && !*b;
}

char *upmc_to_lower(char *text)
{
	for (char *c = text; *c; c++)
		*c = kpmc_lower(*c);
	return text;
}

bool upmc_is_glob(const char *text)
{
	return strpbrk(text, "*?[");
}

bool upmc_glob_matches(const char *pattern, const char *name)
{
	char lower_pattern[NAME_MAX + 1], lower_name[NAME_MAX + 1];

	snprintf(lower_pattern, sizeof(lower_pattern), "%s", pattern);
	snprintf(lower_name, sizeof(lower_name), "%s", name);
	return !fnmatch(upmc_to_lower(lower_pattern), upmc_to_lower(lower_name), 0);
}

static int is_shown(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

int upmc_walk_dir(const char *dir, upmc_entry_fn fn, void *data)
{
	struct dirent **entries;
	int nr = scandir(dir, &entries, is_shown, versionsort), stop = 0;

	/* A module may have been unloaded just now. */
	if (nr < 0 && (errno == ENOENT || errno == ENOTDIR))
		return 0;
	if (nr < 0)
		return upmc_fail(errno, "cannot list %s: %m", dir);
	for (int i = 0; i < nr; i++) {
		if (!stop)
			stop = fn(entries[i], data);
		free(entries[i]);
	}
	free(entries);
	return stop;
}

int upmc_find_entry(const char *dir, char *name)
{
	DIR *stream = opendir(dir);
	const struct dirent *entry;
	int err = -ENOENT;

	if (!stream)
		return -errno;
	if (!*name || *name == '.' || strchr(name, '/'))
		goto out;
	if (!faccessat(dirfd(stream), name, F_OK, 0))
		err = 0;
	while (err && (entry = readdir(stream))) {
		if (upmc_same_word(entry->d_name, name)) {
			memcpy(name, entry->d_name, strlen(name));
			err = 0;
		}
	}
out:
	closedir(stream);
	return err;
}
