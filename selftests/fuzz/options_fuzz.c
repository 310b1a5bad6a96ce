// SPDX-License-Identifier: GPL-2.0-only
/* Command lines, a word on each line of the input, for a command with every type of option. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "capture.h"
#include "cli/command.h"
#include "cli/options.h"
#include "harness.h"
#include "lib/text.h"
#include "model/results.h"
#include "print/format.h"
#include "print/message.h"
#include "print/output.h"
#include "run/scope.h"

#define MAX_WORDS 16

static struct any_options {
	char *events;
	struct scope scope;
	struct output_options output;
	const char *separator;
	unsigned int duration_ms, every, by;
	uint64_t period, buffer_bytes;
} options;

static const struct cli_option any_options[] = {
	OPT_EVENTS(&options.events),
	OPT_ALL_CPUS(&options.scope),
	OPT_CPUS(&options.scope),
	OPT_PIDS(&options.scope),
	OPT_FORMAT(&options.output),
	OPT_SORT(&options.output),
	OPT_INTERVAL(&options.output),
	OPT_SEPARATOR('x', "field-separator", "SEP", &options.separator, ""),
	OPT_SECONDS('d', "duration", "SECONDS", &options.duration_ms, ""),
	OPT_COUNT(0, "every", "N", &options.every, ""),
	OPT_CHOICE(0, "by", "KEY", &options.by, by_names, ""),
	OPT_PERIOD('c', "count", "N", &options.period, ""),
	OPT_BUFFER(&options.buffer_bytes),
	{},
};

static void parse_again(parse_fn *parse, char *text, void *field)
{
	EXPECT(!parse(text, field), text);
	free(text);
}

/* In other units, a value is still the same. */
static void check_units(void)
{
	unsigned int ms = options.duration_ms ?: options.output.interval_ms, same_ms = 0;
	uint64_t bytes = options.buffer_bytes, same_bytes = 0;

	if (ms)
		parse_again(parse_seconds, xasprintf("%u.%03u", ms / 1000, ms % 1000), &same_ms);
	EXPECT(same_ms == ms, "");
	if (bytes)
		parse_again(parse_bytes, bytes % 1024 ? xasprintf("%" PRIu64, bytes) :
			    xasprintf("%" PRIu64 "K", bytes / 1024), &same_bytes);
	EXPECT(same_bytes == bytes, "");
}

static int check_options(const struct args *args)
{
	EXPECT(formats[options.output.format].name && options.output.order <= BY_MAX, "");
	EXPECT(options.by <= KPMC_BY_CALLER, "");
	for (unsigned int i = 0; i < options.scope.pids.nr; i++)
		EXPECT(options.scope.pids.ids[i] > 0, "");
	EXPECT(!args->words[args->nr], "");
	check_units();
	return 0;
}

static const struct command command = {
	.name = "any",
	.synopsis = "",
	.details = "",
	.example = "",
	.options = any_options,
	.prints = PRINTS_PROFILE | PRINTS_SAMPLES,
	.needs = "a word",
	.min_args = 1,
	.max_args = 2,
	.command_after_dashes = true,
	.run = check_options,
};

void set_up(void)
{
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
