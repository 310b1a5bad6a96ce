// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a program pays to read its own counter, by libupmc, PAPI and read(2). It runs
 * under --icount, where the cycle counter counts instructions.
 *
 *	self_bench			all three
 *	self_bench shared		only the first, as it is from libupmc.so
 *	self_bench peak COMMAND...	the command's peak memory, in KiB
 */
#include <linux/perf_event.h>
#include <papi.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <upmc.h>

#include "just_return.h"
#include "ruler.h"

#define ROUNDS 1000

#ifdef __aarch64__
#define PAPI_EVENT "INST_RETIRED"
#else
#define PAPI_EVENT "INST_RETIRED:ANY_P"
#endif

/* Arguments beyond a function's own do no harm. */
typedef long (*reader_fn)(long first, long second, long third);

static __attribute__((noinline)) uint32_t least(reader_fn volatile reader, long first, long second,
						long third)
{
	uint32_t best = UINT32_MAX;

	for (int i = 0; i < ROUNDS; i++) {
		uint32_t start = read_ruler();
		long result = reader(first, second, third);
		uint32_t cost = read_ruler() - start;

		if (result < 0)
			exit(EXIT_FAILURE);
		best = cost < best ? cost : best;
	}
	return best;
}

static void report(const char *what, void *reader, long first, long second, long third)
{
	void *nothing = just_return;

	printf("%6u  %s\n", least(reader, first, second, third) - least(nothing, 0, 0, 0) + 1,
	       what);
}

static struct upmc_counter *must_open(const char *events, uint32_t flags)
{
	const struct upmc_opts opts = { .size = sizeof(opts), .flags = flags };
	struct upmc_counter *counter = upmc_counter_open(events, &opts);

	if (!counter || upmc_counter_reads_register(counter, 0) == !!flags) {
		fprintf(stderr, "%s\n", upmc_error());
		exit(EXIT_FAILURE);
	}
	return counter;
}

static void report_upmc(const char *what, uint32_t flags)
{
	struct upmc_counter *counter = must_open("instructions", flags);
	uint64_t value;

	report(what, upmc_counter_read, (long)counter, 0, (long)&value);
	upmc_counter_close(counter);
}

static void report_read(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.exclude_kernel = 1,
	};
	long fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	uint64_t value;

	report("read(2)", read, fd, (long)&value, sizeof(value));
	close((int)fd);
}

static int report_papi(void)
{
	const PAPI_component_info_t *component;
	int set = PAPI_NULL;
	long long value;

	if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || PAPI_create_eventset(&set) ||
	    PAPI_add_named_event(set, PAPI_EVENT) || PAPI_start(set)) {
		fputs("PAPI cannot count instructions\n", stderr);
		return EXIT_FAILURE;
	}
	component = PAPI_get_component_info(0);
	report(component->fast_counter_read ? "PAPI_read, by register" : "PAPI_read, by read(2)",
	       PAPI_read, set, (long)&value, 0);
	return EXIT_SUCCESS;
}

static int print_peak(char **command)
{
	struct rusage usage;
	int status = EXIT_FAILURE;
	pid_t pid;

	if (!posix_spawnp(&pid, command[0], NULL, NULL, command, environ) &&
	    wait4(pid, &status, 0, &usage) == pid)
		printf("%ld\n", usage.ru_maxrss);
	return !!status;
}

int main(int argc, char **argv)
{
	if (argc > 2 && !strcmp(argv[1], "peak"))
		return print_peak(argv + 2);
	/* It has the cycle counter, and counts the kernel too. */
	must_open("cycles:uk", 0);
	if (argc > 1 && !strcmp(argv[1], "shared")) {
		report_upmc("upmc_counter_read, by register, from libupmc.so", 0);
		return EXIT_SUCCESS;
	}
	report_upmc("upmc_counter_read, by register, linked in", 0);
	report_upmc("upmc_counter_read, by read(2)", UPMC_COUNTER_SYSCALL);
	report_read();
	return report_papi();
}
