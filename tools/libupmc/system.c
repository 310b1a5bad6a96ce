// SPDX-License-Identifier: LGPL-2.1-or-later
/* What sysfs, procfs and tracefs say. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>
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

int upmc_read_number(uint64_t *value, const char *format, ...)
{
	char path[PATH_MAX];
	char text[32];
	va_list args;
	ssize_t len;
	int fd, err;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);

	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	len = TEMP_FAILURE_RETRY(read(fd, text, sizeof(text)));
	err = len < 0 ? -errno : upmc_parse_number(text, (size_t)len, value);
	close(fd);
	return err;
}

int upmc_find_entry(const char *dir, char *name)
{
	DIR *stream = opendir(dir);
	const struct dirent *entry;
	int err = -ENOENT;

	if (!stream)
		return -errno;
	if (*name == '.' || strchr(name, '/'))
		goto out;
	if (!faccessat(dirfd(stream), name, F_OK, 0))
		err = 0;
	while (err && (entry = readdir(stream))) {
		if (!strcasecmp(entry->d_name, name)) {
			memcpy(name, entry->d_name, strlen(name));
			err = 0;
		}
	}
out:
	closedir(stream);
	return err;
}

const char *upmc_tracepoint_dir(void)
{
	static const char *const dirs[] = {
		"/sys/kernel/tracing/events",
		"/sys/kernel/debug/tracing/events",
	};

	for (size_t i = 0; i < sizeof(dirs) / sizeof(*dirs); i++) {
		if (!faccessat(AT_FDCWD, dirs[i], R_OK, AT_EACCESS))
			return dirs[i];
		if (errno == EACCES) {
			upmc_fail(EACCES, "no permission to look up tracepoints in %s: run as root",
				  dirs[i]);
			return NULL;
		}
	}
	upmc_fail(ENOENT, "tracepoints need tracefs: mount -t tracefs nodev /sys/kernel/tracing");
	return NULL;
}
