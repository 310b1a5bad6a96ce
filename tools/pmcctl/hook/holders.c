// SPDX-License-Identifier: GPL-2.0-only
#include <glob.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "holders.h"
#include "results.h"
#include "text.h"

static bool has_trampoline(struct upmc_profile *profile)
{
	struct kpmc_ioc_profile_describe about = { .size = sizeof(about) };
	struct kpmc_overhead overheads[KPMC_MAX_EVENTS];
	struct kpmc_target target;

	if (upmc_profile_describe(profile, &about) || about.phase == KPMC_PHASE_STOPPED)
		return false;
	for (unsigned int i = 0; !fetch_target(profile, i, &target, overheads); i++)
		if (!strcmp(target.hook, "trampoline"))
			return true;
	return false;
}

char *profiles_with_trampolines(struct upmc_device *device)
{
	struct upmc_profile *profile = upmc_profile_next(device, NULL);
	char *names = NULL;

	while (profile) {
		struct upmc_profile *next = upmc_profile_next(device, profile);

		if (has_trampoline(profile))
			append_text(&names, ", ", upmc_profile_name(profile));
		upmc_profile_close(profile);
		profile = next;
	}
	return names;
}

/* The innermost, or NULL. A line is "[<0>] name+0x10/0x20 [module]". */
static char *function_in_trampoline(const char *task)
{
	char *path = format_text("%s/stack", task), name[KPMC_SYMBOL_SIZE], *callee = NULL;
	FILE *file = fopen(path, "re");
	bool found = false;

	while (file && !found && fscanf(file, "%*s %511[^+\n]%*[^\n]", name) == 1) {
		found = !strcmp(name, "kpmc_trampoline");
		if (found)
			continue;
		free(callee);
		callee = format_text("%s", name);
	}
	if (file)
		fclose(file);
	free(path);
	if (found)
		return callee;
	free(callee);
	return NULL;
}

static void describe_task(char **lines, const char *task, const char *function)
{
	char *path = format_text("%s/comm", task), comm[64] = "", *line;
	FILE *file = fopen(path, "re");
	size_t len = file ? fread(comm, 1, sizeof(comm) - 1, file) : 0;

	if (file)
		fclose(file);
	comm[len ? len - 1 : 0] = '\0';
	make_printable(comm);
	line = format_text("%s (%s) in %s", strrchr(task, '/') + 1, comm, function);
	append_text(lines, "\n", line);
	free(line);
	free(path);
}

char *tasks_in_trampolines(void)
{
	char *lines = NULL;
	glob_t tasks;

	if (glob("/proc/[0-9]*/task/[0-9]*", 0, NULL, &tasks))
		return NULL;
	for (size_t i = 0; i < tasks.gl_pathc; i++) {
		char *function = function_in_trampoline(tasks.gl_pathv[i]);

		if (function)
			describe_task(&lines, tasks.gl_pathv[i], function);
		free(function);
	}
	globfree(&tasks);
	return lines;
}
