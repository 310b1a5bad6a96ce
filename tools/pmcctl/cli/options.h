/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_CLI_OPTIONS_H
#define PMCCTL_CLI_OPTIONS_H

#include <stdbool.h>
#include <sys/types.h>

#include "model/results.h"

enum format {
	FORMAT_TABLE,
	FORMAT_JSON,
	FORMAT_CSV,
	FORMAT_TRACE,
	FORMAT_FOLDED,
	FORMAT_PROMETHEUS,
};

/* Each ends in NULL. */
extern const char *const format_names[], *const hook_names[], *const order_names[];

enum hook {
	HOOK_AUTO,
	HOOK_TRAMPOLINE,
	HOOK_KRETPROBE,
};

struct task_list {
	pid_t *ids;
	unsigned int nr;
};

/* A flag has one field, and one way to be read, in every command that takes it. */
struct options {
	char *events;		/* every -e, joined */
	const char *cpus;
	bool all_cpus;
	bool per_cpu;
	bool multiplex;
	bool functions;
	bool self_test;

	const char *name;
	unsigned int duration_ms;
	struct task_list pids;
	struct task_list tids;
	const char *cgroup;
	bool workload_only;
	unsigned int every;
	unsigned int by;	/* enum kpmc_by */
	unsigned int max_keys;
	unsigned int max_active;
	unsigned int hook;	/* enum hook */

	uint64_t period;
	uint64_t buffer_bytes;
	char *above;		/* every --above, joined */
	char *fail_above;	/* likewise */
	unsigned int frequency;
	bool stacks;
	bool per_call;

	unsigned int format;	/* enum format */
	unsigned int order;	/* enum order */
	const char *output;
	unsigned int interval_ms;
	bool has_order;
	bool histograms;
	bool json;
	const char *separator;
	unsigned int repeat;

	int nr_args;
	char **args;		/* what is no option, ending in NULL */
	char **command;		/* what follows "--", where that is apart; ending in NULL */
};

#define RESULT_FLAGS "format output sort hist interval"

/* Whether any of those was given. */
bool shapes_results(const struct options *options);

struct flag {
	char letter;		/* or 0 */
	const char *name;
	const char *value;	/* as the help calls it, or NULL */
	const char *help;	/* NULL for --format: each command has its own */
	/* Returns what a good value is if @text is none, or else NULL. */
	const char *(*parse)(const char *text, void *field);
	size_t offset;		/* of the field */
};

#define NR_FLAGS 35
extern const struct flag flags[NR_FLAGS];

void free_options(struct options *options);

#endif
