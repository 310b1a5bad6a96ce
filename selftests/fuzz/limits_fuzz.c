// SPDX-License-Identifier: GPL-2.0-only
/* The value of diff's --fail-above. */
#include <string.h>

#include "capture.h"
#include "commands.h"
#include "harness.h"
#include "sandbox.h"

#define COUNT(event, count)							\
	"{\"event\": \"" event "\", \"count\": " count ", \"state\": \"counted\","	\
	"\"unit\": \"\", \"running_ns\": 1, \"scale\": 1, \"percent\": 100}"
#define RESULT(count)								\
	"{\"format\": 1, \"kind\": \"stat\", \"subject\": \"\", \"runs\": 1, \"elapsed\": 1," \
	"\"counts\": [" COUNT("cs", count) "," COUNT("a/b=1,c/", count) "]}"

void set_up(void)
{
	put_string("low", RESULT("100"));
	put_string("high", RESULT("103"));
}

static int diff(char *old, char *new, char *limits)
{
	struct printed printed = run_captured(&diff_command,
					      WORDS("diff", old, new, "--fail-above", limits));

	EXPECT(printed.status != 1 || strstr(printed.out, "REGRESSION"), printed.out);
	EXPECT(printed.status || !strstr(printed.out, "REGRESSION"), printed.out);
	return printed.status;
}

void fuzz(char *data, size_t size)
{
	int rising = diff("low", "high", data);

	/* A gate that passes has been told of an event, and no limit fails a cost that falls. */
	EXPECT(rising || strchr(data, '='), data);
	EXPECT(diff("high", "low", data) == (rising == 2 ? 2 : 0), data);
}
