// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "capture.h"
#include "cli/command.h"
#include "harness.h"
#include "lib/error.h"
#include "lib/text.h"
#include "print/message.h"
#include "syntax.h"

static struct capture {
	FILE *real;
	char *text;
	size_t size;
} out, err;

static FILE *divert(struct capture *capture, FILE *real)
{
	free(capture->text);
	capture->real = real;
	return check_alloc(open_memstream(&capture->text, &capture->size));
}

static FILE *restore(struct capture *capture, FILE *diverted)
{
	EXPECT(!fclose(diverted) && strlen(capture->text) == capture->size, capture->text);
	EXPECT(is_printable(capture->text, "\n"), capture->text);
	return capture->real;
}

/* glibc lets these be assigned. The sanitizers keep the descriptors. */
void begin_capture(void)
{
	stdout = divert(&out, stdout);
	stderr = divert(&err, stderr);
}

struct printed end_capture(int status)
{
	stdout = restore(&out, stdout);
	stderr = restore(&err, stderr);
	EXPECT(!status || !strncmp(err.text, "pmcctl: ", strlen("pmcctl: ")), err.text);
	return (struct printed){ status, out.text, err.text };
}

struct printed end_capture_err(int failed)
{
	EXPECT(!failed || *last_error(), "");
	return end_capture(failed ? pr_last_err() : 0);
}

struct printed run_captured(const struct command *command, char **words)
{
	int nr = 0;

	while (words[nr])
		nr++;
	/* getopt() then starts afresh. */
	optind = 0;
	begin_capture();
	return end_capture(run_command(command, nr, words));
}
