// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <upmc.h>

#include "error.h"
#include "harness.h"
#include "lib/text.h"
#include "sandbox.h"

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	make_sandbox();
	set_up();
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *copy = memcpy(xcalloc(size + 1, 1), data, size);

	fuzz(copy, size);
	free(copy);
	return 0;
}

/* Not to stderr, which may be captured. */
void report_finding(const char *file, int line, const char *property, const char *evidence)
{
	dprintf(STDERR_FILENO, "%.4000s\n%s:%d: ERROR: expected %s\n", evidence, basename(file),
		line, property);
	abort();
}

int split_lines(char *text, char **lines, int most)
{
	int nr = 0;

	for (; text && nr < most; nr++)
		lines[nr] = nr + 1 < most ? strsep(&text, "\n") : text;
	return nr;
}

void forget_error(void)
{
	upmc_fail(0, "%s", "");
}

void expect_reason(int err)
{
	EXPECT(err < 0 && errno == -err, upmc_error());
	EXPECT(*upmc_error() && !strpbrk(upmc_error(), "\n\033"), upmc_error());
}
