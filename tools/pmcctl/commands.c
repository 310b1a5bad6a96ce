// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "commands.h"

const struct command *const commands[] = {
	&func_command, &span_command, &region_command, &stat_command, &sample_command,
	&start_command, &show_command, &stop_command, &report_command, &diff_command,
	&list_command, &doctor_command, NULL,
};

const struct command *find_command(const char *name)
{
	for_each_command(command)
		if (!strcmp(name, (*command)->name))
			return *command;
	return NULL;
}
