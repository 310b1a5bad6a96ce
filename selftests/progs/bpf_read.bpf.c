// SPDX-License-Identifier: GPL-2.0-only
/* One program of each type, for bpf_read.c. All but the last run when it calls getppid(). */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#include "bpf_read.h"

__s64 bpf_kpmc_find(const char *name, __u32 size) __ksym;
__s64 bpf_kpmc_read(__s64 handle, __u32 index) __ksym;

struct bpf_read job;

static __always_inline int read_twice(void)
{
	if (bpf_get_current_pid_tgid() >> 32 != job.pid)
		return 0;
	job.pid = 0;
	if (!job.handle)
		job.handle = bpf_kpmc_find(job.name, sizeof(job.name));
	job.counts[0] = bpf_kpmc_read(job.handle, job.index);
	job.counts[1] = bpf_kpmc_read(job.handle, job.index);
	return 0;
}

SEC("tp_btf/sys_enter") int tp_btf(void *context)
{
	return read_twice();
}

SEC("tracepoint/raw_syscalls/sys_enter") int tracepoint(void *context)
{
	return read_twice();
}

SEC("fentry/__task_pid_nr_ns") int fentry(void *context)
{
	return read_twice();
}

SEC("kprobe/__task_pid_nr_ns") int kprobe(void *context)
{
	return read_twice();
}

/* Loading this type needs no CAP_PERFMON, so it must be refused. */
SEC("socket") int filter(void *context)
{
	return bpf_kpmc_read(job.handle, 0) < 0;
}

char licence[] SEC("license") = "GPL";
