// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: with_fentry FUNCTION COMMAND...
 *
 * Runs it with a BPF program on the function's entry, or if FEXIT is set, on its exit.
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "helpers.h"

int main(int argc, char **argv)
{
	enum bpf_attach_type type = getenv("FEXIT") ? BPF_TRACE_FEXIT : BPF_TRACE_FENTRY;
	const struct bpf_insn return_zero[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	struct bpf_prog_load_opts opts = {
		.sz = sizeof(opts),
		.expected_attach_type = type,
		.attach_btf_id = libbpf_find_vmlinux_btf_id(argv[1], type),
	};
	int program = bpf_prog_load(BPF_PROG_TYPE_TRACING, "fentry", "GPL", return_zero, 2, &opts);
	struct bpf_prog_info info = {};
	__u32 size = sizeof(info);
	int status;

	must(program >= 0, "loading the program");
	must(bpf_enable_stats(BPF_STATS_RUN_TIME) >= 0, "counting its runs");
	must(bpf_raw_tracepoint_open(NULL, program) >= 0, "attaching it");
	if (!fork()) {
		execvp(argv[2], argv + 2);
		_exit(EXIT_FAILURE);
	}
	must(wait(&status) > 0 && !bpf_obj_get_info_by_fd(program, &info, &size), "waiting");
	fprintf(stderr, "fentry saw %llu calls\n", info.run_cnt);
	return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
