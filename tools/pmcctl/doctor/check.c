// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>

#include "check.h"
#include "print/message.h"

bool print_check(enum check_status status, const char *check, const char *format, ...)
{
	static const char *const words[] = { "ok", "warn", "FAIL", "skip" };
	static const enum colour colours[] = { GREEN, YELLOW, RED, PLAIN };
	va_list args;

	printf("%s%-5s%s%-13s", colour_code(stdout, colours[status]), words[status],
	       colour_code(stdout, PLAIN), check);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
	return status == FAIL;
}

void print_remedy(const char *text)
{
	printf("%18s-> %s\n", "", text);
}

bool move_to(int cpu)
{
	cpu_set_t *mask = CPU_ALLOC(cpu + 1);
	size_t size = CPU_ALLOC_SIZE(cpu + 1);
	bool moved;

	if (!mask)
		return false;
	CPU_ZERO_S(size, mask);
	CPU_SET_S(cpu, size, mask);
	moved = !sched_setaffinity(0, size, mask);
	CPU_FREE(mask);
	return moved;
}
