// SPDX-License-Identifier: LGPL-2.1-or-later
/* A module cannot list the kernel's probes, so the library reads the lists on its behalf. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tracers.h"

static bool has_prefix(const char *line, const char *prefix)
{
	return !strncmp(line, prefix, strlen(prefix));
}

/* A line is "name [module] (users) FLAGS", and may go on in others that begin with a tab. */
static bool is_foreign_ftrace(const char *line)
{
	/* A live patch or a security policy is part of what the kernel does. */
	if (*line == '\t' || strstr(line, ") R I") || strstr(line, ")   I") ||
	    has_prefix(line, "bpf_lsm_"))
		return false;
	/* kpmc keeps a hook of its own on these for a second after a profile's end. */
	return !strstr(line, " (1)") ||
	       !(has_prefix(line, "rcu_note_context_switch ") ||
		 has_prefix(line, "finish_task_switch") || has_prefix(line, "never_called [kpmc]"));
}

static bool is_live_kprobe(const char *line)
{
	return !strstr(line, "[DISABLED]") && !strstr(line, "[GONE]") && !strstr(line, "[FTRACE]");
}

static bool any_line(const char *path, bool (*matches)(const char *line))
{
	FILE *file = fopen(path, "re");
	bool found = false;
	char *line = NULL;
	size_t size = 0;

	while (file && !found && getline(&line, &size, file) > 0)
		found = matches(line);
	free(line);
	if (file)
		fclose(file);
	return found;
}

bool upmc_kernel_is_traced(void)
{
	return any_line("/sys/kernel/tracing/enabled_functions", is_foreign_ftrace) ||
	       any_line("/sys/kernel/debug/kprobes/list", is_live_kprobe);
}
