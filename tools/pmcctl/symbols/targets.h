/* SPDX-License-Identifier: GPL-2.0-only */
/* From what was typed to what the module attaches to. */
#ifndef PMCCTL_SYMBOLS_TARGETS_H
#define PMCCTL_SYMBOLS_TARGETS_H

#include <upmc_profile.h>

#include "cli/options.h"
#include "symbols.h"

/* Start with zeroes, and free it whatever happened. */
struct targets {
	struct kpmc_target *all;
	unsigned int nr;
	size_t nr_skipped;		/* that a glob matched, and that cannot be probed */

	struct task_list pids;		/* to whom paths mean what they do; not ours */
	struct task_list tids;
	struct symbols kernel;
	struct symbols *files;
	size_t nr_files;
};

/* These complain, and return an exit status. */

/* Marks the functions that @words name as chosen, in the kernel's and the files' symbols. */
int choose_functions(struct targets *targets, char *const *words, int nr_words);

/* These fill the array. */
int target_functions(struct targets *targets, struct upmc_device *device, char *const *words,
		     int nr_words);
int target_span(struct targets *targets, struct upmc_device *device, char *const *words,
		int nr_words);
int target_regions(struct targets *targets, struct upmc_device *device, char *const *words,
		   int nr_words);

void free_targets(struct targets *targets);

#endif
