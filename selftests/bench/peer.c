// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: peer fentry|kprobe slot|hash EVENT NR-EVENTS COMMAND...
 *
 * Measures bench_2000() with peer.bpf.c while COMMAND runs, and prints the least cost.
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "peer.h"

static void must(bool ok, const char *what)
{
	if (!ok)
		err(EXIT_FAILURE, "%s", what);
}

static void open_counters(int map, const char *event, __u32 nr_events)
{
	bool is_software = !strcmp(event, "page-faults");
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = is_software ? PERF_TYPE_SOFTWARE : PERF_TYPE_HARDWARE,
		.config = is_software ? PERF_COUNT_SW_PAGE_FAULTS : PERF_COUNT_HW_INSTRUCTIONS,
		.pinned = 1,
	};

	must(is_software || !strcmp(event, "instructions"), "no such event");
	for (__u32 i = 0; i < nr_events; i++) {
		for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++) {
			int fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1, 0);
			__u32 key = i * PEER_MAX_CPUS + cpu;

			must(fd >= 0 && !bpf_map_update_elem(map, &key, &fd, BPF_ANY), event);
		}
	}
}

static struct bpf_object *attach(const char *hook, const char *store, __u32 nr_events)
{
	struct bpf_program *program;
	struct bpf_object *object;
	char path[32], prefix[32];

	snprintf(path, sizeof(path), "peer-%u.bpf.o", nr_events);
	object = bpf_object__open(path);
	must(object, path);
	snprintf(prefix, sizeof(prefix), "%s_%s_", hook, store);
	bpf_object__for_each_program(program, object)
		bpf_program__set_autoload(program, strstr(bpf_program__name(program), prefix));
	must(!bpf_object__load(object), "loading");
	bpf_object__for_each_program(program, object)
		must(!bpf_program__autoload(program) || bpf_program__attach(program), "attaching");
	return object;
}

int main(int argc, char **argv)
{
	static struct peer_cpu cpus[PEER_MAX_CPUS];
	struct bpf_object *object;
	__u32 nr_events, key = 0;
	int status;

	must(argc > 5, "too few arguments");
	nr_events = strtoul(argv[4], NULL, 10);
	object = attach(argv[1], argv[2], nr_events);
	open_counters(bpf_object__find_map_fd_by_name(object, "counters"), argv[3], nr_events);
	if (!fork()) {
		execv(argv[5], argv + 5);
		err(EXIT_FAILURE, "%s", argv[5]);
	}
	must(wait(&status) > 0 && !status, argv[5]);
	/* The calls are made on the first CPU. */
	must(!bpf_map_lookup_elem(bpf_object__find_map_fd_by_name(object, "cpus"), &key, cpus) &&
	     cpus[0].calls, "no call was seen");
	printf("%llu\n", ~cpus[0].least_inverted);
	return 0;
}
