// SPDX-License-Identifier: GPL-2.0-only
/* At each context switch, charges the first event of a set to the task that leaves the CPU. */
#include <linux/bpf.h>
#include <linux/errno.h>
#include <bpf/bpf_helpers.h>

#include "by_task.h"

__s64 bpf_kpmc_find(const char *name, __u32 size) __ksym;
__s64 bpf_kpmc_read(__s64 handle, __u32 index) __ksym;

struct last_read {
	__s64 handle;
	__s64 count;	/* or a negative errno */
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct last_read);
} last_reads SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 4096);
	__uint(key_size, COMM_SIZE);
	__uint(value_size, sizeof(__u64));
} totals SEC(".maps");

struct globals globals;

static void charge(__u64 count)
{
	char comm[COMM_SIZE] = {};
	__u64 *total;

	bpf_get_current_comm(comm, sizeof(comm));
	bpf_map_update_elem(&totals, comm, &(__u64){ 0 }, BPF_NOEXIST);
	total = bpf_map_lookup_elem(&totals, comm);
	if (total)
		__sync_fetch_and_add(total, count);
	else
		__sync_fetch_and_add(&globals.nr_unmeasured, 1);
}

SEC("tp_btf/sched_switch") int on_switch(void *context)
{
	struct last_read *last = bpf_map_lookup_elem(&last_reads, &(__u32){ 0 });
	__s64 now;

	if (!last)
		return 0;
	now = bpf_kpmc_read(last->handle, 0);
	/* A count goes back if the set is reset. The first switch on a CPU ends no whole slice. */
	if (last->count >= 0 && now >= last->count)
		charge(now - last->count);
	else if (last->handle)
		__sync_fetch_and_add(&globals.nr_unmeasured, 1);

	/* We have no handle yet, or its set has gone and another may have taken the name. */
	if (now == -ENOENT) {
		last->handle = bpf_kpmc_find(globals.set_name, sizeof(globals.set_name));
		now = bpf_kpmc_read(last->handle, 0);
	}
	last->count = now;
	return 0;
}

char licence[] SEC("license") = "GPL";
