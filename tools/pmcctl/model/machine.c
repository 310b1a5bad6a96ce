// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "lib/text.h"
#include "machine.h"

/* x86 has a name, and arm64 two numbers. The first CPU stands for all. */
static void name_cpu(struct machine *machine)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	char *line = NULL, implementer[16] = "?";
	size_t size = 0;

	while (file && !*machine->cpu && getline(&line, &size, file) > 0) {
		char *value = strchrnul(line, ':');

		value += strspn(value, ": ");
		*strchrnul(value, '\n') = '\0';
		if (!strncmp(line, "model name", strlen("model name")))
			snprintf(machine->cpu, sizeof(machine->cpu), "%s", value);
		else if (!strncmp(line, "CPU implementer", strlen("CPU implementer")))
			snprintf(implementer, sizeof(implementer), "%s", value);
		else if (!strncmp(line, "CPU part", strlen("CPU part")))
			snprintf(machine->cpu, sizeof(machine->cpu), "implementer %s, part %s",
				 implementer, value);
	}
	free(line);
	if (file)
		fclose(file);
	make_printable(machine->cpu);
}

const struct machine *this_machine(void)
{
	static struct machine machine;
	struct utsname names;

	if (!*machine.arch && !uname(&names)) {
		snprintf(machine.kernel, sizeof(machine.kernel), "%s",
			 make_printable(names.release));
		snprintf(machine.arch, sizeof(machine.arch), "%s", make_printable(names.machine));
		name_cpu(&machine);
	}
	return &machine;
}
