// SPDX-License-Identifier: GPL-2.0-only
/* Command lines, with a word on each line of the input, for a command that takes every flag. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "capture.h"
#include "harness.h"
#include "lib/text.h"
#include "print/format.h"

#define MAX_WORDS 16

static void parse_again(const char *name, char *text, void *field)
{
	for (const struct flag *flag = flags; flag < flags + NR_FLAGS; flag++)
		if (!strcmp(flag->name, name))
			EXPECT(!flag->parse(text, field), text);
	free(text);
}

/* In other units, a value is still the same. */
static void check_units(const struct options *options)
{
	unsigned int ms = options->duration_ms ?: options->interval_ms, same_ms = 0;
	uint64_t bytes = options->buffer_bytes, same_bytes = 0;

	if (ms)
		parse_again("duration", xasprintf("%u.%03u", ms / 1000, ms % 1000), &same_ms);
	EXPECT(same_ms == ms, "");
	if (bytes)
		parse_again("buffer", bytes % 1024 ? xasprintf("%" PRIu64, bytes) :
			    xasprintf("%" PRIu64 "K", bytes / 1024), &same_bytes);
	EXPECT(same_bytes == bytes, "");
}

static int check_options(const struct options *options)
{
	EXPECT(options->format <= FORMAT_PROMETHEUS && options->order <= BY_MAX, "");
	EXPECT(options->by <= KPMC_BY_CALLER && options->hook <= HOOK_KRETPROBE, "");
	for (unsigned int i = 0; i < options->pids.nr; i++)
		EXPECT(options->pids.ids[i] > 0, "");
	EXPECT(!options->args[options->nr_args], "");
	check_units(options);
	return 0;
}

static struct command command = {
	.name = "any",
	.synopsis = "",
	.details = "",
	.example = "",
	.formats = "table json csv folded",
	.needs = "a word",
	.min_args = 1,
	.max_args = 2,
	.command_after_dashes = true,
	.run = check_options,
};

void set_up(void)
{
	char *names = NULL;

	for (const struct flag *flag = flags; flag < flags + NR_FLAGS; flag++)
		append_text(&names, " ", flag->name);
	command.flags = names;
}

void fuzz(char *data, size_t size)
{
	char *words[MAX_WORDS + 2] = { "any" };
	struct printed printed;

	split_lines(data, words + 1, MAX_WORDS);
	printed = run_captured(&command, words);
	EXPECT(!printed.status || printed.status == EXIT_USAGE, printed.err);
	EXPECT(!printed.status || (!*printed.out && !strchr(printed.err, '\n')[1]), printed.err);
}
