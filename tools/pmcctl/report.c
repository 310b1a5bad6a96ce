// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats.h"
#include "report.h"
#include "text.h"

#define CLEAR_SCREEN "\033[H\033[2J"

static bool is_to_file(const struct options *options)
{
	return options->output && strcmp(options->output, "-") != 0;
}

static bool may_create_beside(const char *path)
{
	char *copy = format_text("%s", path);
	bool allowed = !eaccess(dirname(copy), W_OK | X_OK);

	free(copy);
	return allowed;
}

int report_prepare(struct report *report, const struct options *options)
{
	const char *path = options->output;
	struct stat status;
	bool writable;

	*report = (struct report){ .options = options };
	if (!is_to_file(options))
		return 0;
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

static void print_view(FILE *out, const struct report *report, const struct results *results)
{
	const struct options *options = report->options;

	if (options->format == FORMAT_JSON) {
		print_json(out, results, options->interval_ms, options->histograms);
	} else if (options->format == FORMAT_CSV) {
		print_csv(out, results, !report->nr_views);
	} else {
		if (options->interval_ms && isatty(fileno(out)))
			fputs(CLEAR_SCREEN, out);
		else if (report->nr_views)
			fputc('\n', out);
		print_tables(out, results);
		if (options->histograms)
			print_histograms(out, results);
	}
}

/* Devices, pipes and links are written through, and a live view is for watching. */
static bool is_replaceable(const struct options *options, mode_t *mode)
{
	mode_t mask = umask(0);
	struct stat status;

	umask(mask);
	*mode = 0666 & ~mask;
	if (options->interval_ms || !may_create_beside(options->output))
		return false;
	if (lstat(options->output, &status))
		return true;
	*mode = status.st_mode & 0777;
	return S_ISREG(status.st_mode) && status.st_nlink == 1 && status.st_uid == geteuid();
}

/* The old file stays until the new one is whole. Returns false with errno set. */
static bool replace_file(const struct report *report, const struct results *results, mode_t mode)
{
	const char *path = report->options->output, *slash = strrchr(path, '/');
	char *draft = format_text("%.*s.pmcctl-XXXXXX", slash ? (int)(slash + 1 - path) : 0, path);
	int fd = mkostemp(draft, O_CLOEXEC), err;
	bool done = fd >= 0;

	if (done) {
		FILE *out = checked(fdopen(fd, "w"));

		print_view(out, report, results);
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

static bool write_file(struct report *report, const struct results *results, bool is_last)
{
	mode_t mode;
	bool done;

	if (is_replaceable(report->options, &mode))
		return replace_file(report, results, mode);
	if (!report->stream)
		report->stream = fopen(report->options->output, "we");
	if (!report->stream)
		return false;
	print_view(report->stream, report, results);
	done = !fflush(report->stream) && !ferror(report->stream);
	return (!is_last || !fclose(report->stream)) && done;
}

static int deliver(struct report *report, const struct results *results, bool is_last)
{
	int status = EXIT_SUCCESS;

	if (is_to_file(report->options)) {
		if (write_file(report, results, is_last))
			return status;
		status = complain("cannot write to '%s': %m%s", report->options->output,
				  is_last ? ": the results go to standard output" : "");
		if (!is_last)
			return status;
	}
	print_view(stdout, report, results);
	return flush_output() ? EXIT_FAILURE : status;
}

int report_view(struct report *report, struct upmc_profile *profile, bool is_last)
{
	struct results results;
	int status;

	if (read_results(&results, profile)) {
		status = complain_of_library();
	} else {
		sort_results(&results, report->options->order);
		status = deliver(report, &results, is_last);
		if (is_last)
			print_warnings(&results);
	}
	report->nr_views++;
	free_results(&results);
	return status;
}
