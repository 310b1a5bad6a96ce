// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: bpf_read PROGRAM SET INDEX [SHELL-COMMAND]...
 *
 * Has that program of bpf_read.bpf.c read an event on CPU 0, at first and after each command.
 * Prints a line of two readings each time. SET is a name, or "=" and a handle.
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bpf_read.h"
#include "helpers.h"

/* Returns the map of its .bss. */
static int attach(const char *name)
{
	struct bpf_object *object = bpf_object__open_file("bpf_read.bpf.o", NULL);
	struct bpf_program *program;

	must(object, "opening the object");
	bpf_object__for_each_program(program, object)
		bpf_program__set_autoload(program, !strcmp(bpf_program__name(program), name));
	must(!bpf_object__load(object), "loading");
	must(bpf_program__attach(bpf_object__find_program_by_name(object, name)), "attaching");
	return bpf_object__find_map_fd_by_name(object, ".bss");
}

static void read_and_print(int map, struct bpf_read *job)
{
	job->pid = getpid();
	must(!bpf_map_update_elem(map, &(__u32){ 0 }, job, 0), "asking");
	getppid();
	must(!bpf_map_lookup_elem(map, &(__u32){ 0 }, job) && !job->pid, "running");
	printf("%lld %lld\n", job->counts[0], job->counts[1]);
	fflush(stdout);
}

int main(int argc, char **argv)
{
	struct bpf_read job = { .index = strtoul(argv[3], NULL, 10) };
	int map = attach(argv[1]);

	if (argv[2][0] == '=')
		job.handle = strtoll(argv[2] + 1, NULL, 10);
	memcpy(job.name, argv[2], strnlen(argv[2], sizeof(job.name)));
	bind_to_cpu(0);
	read_and_print(map, &job);
	for (int i = 4; i < argc; i++) {
		must(!system(argv[i]), argv[i]);	/* NOLINT(cert-env33-c) */
		read_and_print(map, &job);
	}
	return 0;
}
