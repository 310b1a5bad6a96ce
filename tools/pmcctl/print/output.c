// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "message.h"
#include "output.h"

static bool may_create_beside(const char *path)
{
	char *copy = xstrdup(path);
	bool allowed = !eaccess(dirname(copy), W_OK | X_OK);

	free(copy);
	return allowed;
}

int output_prepare(struct output *output, const struct output_options *options, FILE *standard)
{
	const char *path = options->path;
	struct stat status;
	bool writable;

	*output = (struct output){ .standard = path && !strcmp(path, "-") ? stdout : standard };
	if (!path || !strcmp(path, "-"))
		return 0;
	output->path = path;
	output->is_live = options->interval_ms;
	if (stat(path, &status)) {
		writable = errno == ENOENT && *path && path[strlen(path) - 1] != '/' &&
			   may_create_beside(path);
	} else if (S_ISDIR(status.st_mode)) {
		writable = false;
		errno = EISDIR;
	} else {
		writable = !eaccess(path, W_OK);
	}
	return writable ? 0 : pr_err("cannot write to '%s': %m", path);
}

/*
 * Returns the file to replace, which the caller frees. Returns NULL to write in place: for a
 * device, a pipe, a file that has other links or another owner, and with -I, whose output is
 * read while it is written.
 */
static char *find_target(const struct output *output, mode_t *mode)
{
	const char *path = output->path;
	bool is_special = !strncmp(path, "/dev/", strlen("/dev/")) ||
			  !strncmp(path, "/proc/", strlen("/proc/"));
	char *target = is_special ? NULL : realpath(path, NULL);
	mode_t mask = umask(0);
	struct stat status;
	bool is_plain;

	umask(mask);
	*mode = 0666 & ~mask;
	target = target ? target : xstrdup(path);
	is_plain = lstat(target, &status);
	if (!is_plain) {
		*mode = status.st_mode & 0777;
		is_plain = S_ISREG(status.st_mode) && status.st_nlink == 1 &&
			   status.st_uid == geteuid();
	}
	if (is_plain && !output->is_live && may_create_beside(target))
		return target;
	free(target);
	return NULL;
}

static char *beside(const char *path, const char *name)
{
	const char *slash = strrchr(path, '/');

	return xasprintf("%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, name);
}

/* O_TMPFILE where the file system allows it, so that not even SIGKILL leaves a file behind. */
static int open_temp(struct output *output)
{
	char *dir = beside(output->target, ".");
	int fd = access("/proc/self/fd", X_OK) ? -1 :
		 open(dir, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);

	free(dir);
	if (fd >= 0)
		return fd;
	output->temp = beside(output->target, ".pmcctl-XXXXXX");
	return mkostemp(output->temp, O_CLOEXEC);
}

static bool link_temp(struct output *output)
{
	char *self = xasprintf("/proc/self/fd/%d", fileno(output->stream));
	char *name = xasprintf(".pmcctl-%d-%lx", getpid(), (unsigned long)time(NULL));
	char *temp = beside(output->target, name);
	bool done = !linkat(AT_FDCWD, self, AT_FDCWD, temp, AT_SYMLINK_FOLLOW);

	if (done)
		output->temp = temp;
	else
		free(temp);
	free(name);
	free(self);
	return done;
}

/* These return false with errno set. */
static bool close_file(struct output *output, bool is_whole)
{
	bool done = output->stream && !fflush(output->stream) && !ferror(output->stream);
	bool replaces = output->target && is_whole;
	int err;

	done = done && (!replaces || output->temp || link_temp(output));
	err = errno;
	if (output->stream && fclose(output->stream) && done) {
		done = false;
		err = errno;
	}
	if (done && replaces && rename(output->temp, output->target)) {
		done = false;
		err = errno;
	}
	if (output->temp && !(done && replaces))
		unlink(output->temp);
	free(output->temp);
	free(output->target);
	*output = (struct output){
		.path = output->path, .standard = output->standard, .is_live = output->is_live,
	};
	errno = err;
	return done;
}

static bool open_file(struct output *output)
{
	mode_t mode;
	int fd;

	output->target = find_target(output, &mode);
	fd = output->target ? open_temp(output) :
			      open(output->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (fd < 0)
		return close_file(output, false);
	/* Some file systems have no modes. */
	if (output->target)
		fchmod(fd, mode);
	output->stream = check_alloc(fdopen(fd, "w"));
	return true;
}

static bool write_file(struct output *output, print_fn print, const void *data, bool is_last)
{
	if (!output->stream && !open_file(output))
		return false;
	print(output->stream, data);
	if (is_last)
		return close_file(output, true);
	return !fflush(output->stream) && !ferror(output->stream);
}

int output_write(struct output *output, print_fn print, const void *data, bool is_last)
{
	int status = EXIT_SUCCESS;

	if (output->path) {
		if (write_file(output, print, data, is_last))
			return status;
		status = pr_err("cannot write to '%s': %m%s%s", output->path,
				is_last ? ": the results go to standard " : "",
				!is_last ? "" : output->standard == stdout ? "output" : "error");
		if (!is_last)
			return status;
	}
	print(output->standard, data);
	return flush_stream(output->standard) ? EXIT_FAILURE : status;
}

int output_open(struct output *output)
{
	if (!output->path)
		output->stream = output->standard;
	else if (!open_file(output))
		return pr_err("cannot write to '%s': %m", output->path);
	return 0;
}

int output_close(struct output *output, bool is_whole)
{
	if (!output->path)
		return flush_stream(output->standard);
	if (!close_file(output, is_whole))
		return pr_err("cannot write to '%s': %m", output->path);
	return 0;
}
