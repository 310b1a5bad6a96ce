// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: by_task SET COMMAND...
 *
 * While the command runs, splits the first event of a kpmc set by the name of the task.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <errno.h>
#include <sched.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "by_task.h"

/* A slice is counted only between two switches, so force one on each CPU. */
static void visit_cpus(void)
{
	cpu_set_t allowed, one;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		err(1, "sched_getaffinity");
	for (int cpu = 0; cpu < libbpf_num_possible_cpus(); cpu++) {
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		/* This fails for a CPU that is offline, and needs no visit. */
		sched_setaffinity(0, sizeof(one), &one);
	}
	sched_setaffinity(0, sizeof(allowed), &allowed);
}

/* Returns how many tasks' names have a count, even one of zero. */
static int print_totals(int map)
{
	char comm[COMM_SIZE];
	int nr = 0;
	__u64 total;

	for (; !bpf_map_get_next_key(map, nr ? comm : NULL, comm); nr++)
		if (!bpf_map_lookup_elem(map, comm, &total) && total)
			printf("%12llu %s\n", total, comm);
	return nr;
}

int main(int argc, char **argv)
{
	struct globals globals = {};
	struct bpf_object *object;
	struct bpf_link *link;
	int bss, status;
	pid_t child;

	if (argc < 3)
		errx(2, "usage: by_task SET COMMAND...");
	if (!memccpy(globals.set_name, argv[1], '\0', sizeof(globals.set_name)))
		errx(2, "the set's name is too long");
	object = bpf_object__open_file("by_task.bpf.o", NULL);
	if (!object)
		err(1, "by_task.bpf.o");
	if (bpf_object__load(object))
		err(1, "cannot load the program, which needs root, and kpmc loaded with its BTF");
	bss = bpf_object__find_map_fd_by_name(object, ".bss");
	if (bpf_map_update_elem(bss, &(__u32){ 0 }, &globals, 0))
		err(1, "cannot name the set");
	link = bpf_program__attach(bpf_object__next_program(object, NULL));
	if (!link)
		err(1, "cannot attach the program");

	visit_cpus();
	errno = posix_spawnp(&child, argv[2], NULL, NULL, argv + 2, environ);
	if (errno || waitpid(child, &status, 0) < 0)
		err(1, "%s", argv[2]);
	visit_cpus();
	bpf_link__destroy(link);

	if (!print_totals(bpf_object__find_map_fd_by_name(object, "totals")))
		errx(1, "no set '%s' was counting: see 'pmcctl show'", argv[1]);
	if (bpf_map_lookup_elem(bss, &(__u32){ 0 }, &globals) || globals.nr_unmeasured)
		warnx("%llu time slices were not measured", globals.nr_unmeasured);
	return status != 0;
}
