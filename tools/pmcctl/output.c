// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output.h"
#include "text.h"

static bool may_create_beside(const char *path)
{
	char *copy = format_text("%s", path);
	bool allowed = !eaccess(dirname(copy), W_OK | X_OK);

	free(copy);
	return allowed;
}

int output_prepare(struct output *output, const struct options *options, FILE *standard)
{
	const char *path = options->output;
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
	return writable ? 0 : complain("cannot write to '%s': %m", path);
}

/* Devices, pipes and links are written through, and a live view is for watching. */
static bool is_replaceable(const struct output *output, mode_t *mode)
{
	mode_t mask = umask(0);
	struct stat status;

	umask(mask);
	*mode = 0666 & ~mask;
	if (output->is_live || !may_create_beside(output->path))
		return false;
	if (lstat(output->path, &status))
		return true;
	*mode = status.st_mode & 0777;
	return S_ISREG(status.st_mode) && status.st_nlink == 1 && status.st_uid == geteuid();
}

/* The old file stays until the new one is whole. Returns false with errno set. */
static bool replace_file(const struct output *output, print_fn print, const void *data, mode_t mode)
{
	const char *path = output->path, *slash = strrchr(path, '/');
	char *draft = format_text("%.*s.pmcctl-XXXXXX", slash ? (int)(slash + 1 - path) : 0, path);
	int fd = mkostemp(draft, O_CLOEXEC), err;
	bool done = fd >= 0;

	if (done) {
		FILE *out = checked(fdopen(fd, "w"));

		print(out, data);
		done = !fflush(out) && !ferror(out) && !fchmod(fd, mode);
		done = !fclose(out) && done && !rename(draft, path);
	}
	err = errno;
	if (!done && fd >= 0)
		unlink(draft);
	free(draft);
	errno = err;
	return done;
}

static bool write_file(struct output *output, print_fn print, const void *data, bool is_last)
{
	mode_t mode;
	bool done;

	if (is_replaceable(output, &mode))
		return replace_file(output, print, data, mode);
	if (!output->stream)
		output->stream = fopen(output->path, "we");
	if (!output->stream)
		return false;
	print(output->stream, data);
	done = !fflush(output->stream) && !ferror(output->stream);
	return (!is_last || !fclose(output->stream)) && done;
}

int output_write(struct output *output, print_fn print, const void *data, bool is_last)
{
	int status = EXIT_SUCCESS;

	if (output->path) {
		if (write_file(output, print, data, is_last))
			return status;
		status = complain("cannot write to '%s': %m%s%s", output->path,
				  is_last ? ": the results go to standard " : "",
				  !is_last ? "" : output->standard == stdout ? "output" : "error");
		if (!is_last)
			return status;
	}
	print(output->standard, data);
	return flush_stream(output->standard) ? EXIT_FAILURE : status;
}
