// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's lists of symbols. The input is all three, with form feeds between them. */
#include <string.h>

#include "capture.h"
#include "harness.h"
#include "lib/text.h"
#include "lookups.h"
#include "sandbox.h"
#include "symbols/symbols.h"
#include "symbols/targets.h"

static const char *const paths[] = {
	"/proc/kallsyms",
	"/sys/kernel/debug/kprobes/blacklist",
	"/sys/kernel/tracing/available_filter_functions",
};

void set_up(void)
{
}

static void choose(char *word)
{
	struct targets targets = {};

	begin_capture();
	end_capture_err(target_functions(&targets, NULL, (char *[]){ word, word }, 2));
	drop_forbidden(&targets.kernel);
	free_targets(&targets);
}

void fuzz(char *data, size_t size)
{
	struct symbols symbols;

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		put_string(paths[i], strsep(&data, "\f") ?: "");
	begin_capture();
	end_capture_err(load_kernel_code(&symbols));
	expect_lookups(&symbols);
	free_kernel_symbols(&symbols);
	choose("*");
	choose("twin");
	choose("mod:twin#2");
}
