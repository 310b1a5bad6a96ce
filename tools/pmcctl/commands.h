/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_COMMANDS_H
#define PMCCTL_COMMANDS_H

#include "cli/command.h"

extern const struct command func_command, span_command, region_command, stat_command,
	sample_command, start_command, show_command, stop_command, report_command, diff_command,
	list_command, doctor_command;

/* Ends in NULL. */
extern const struct command *const commands[];

#define for_each_command(each) \
	for (const struct command *const *(each) = commands; *(each); (each)++)

/* Or NULL. */
const struct command *find_command(const char *name);

#endif
