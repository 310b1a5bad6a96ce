// SPDX-License-Identifier: GPL-2.0-only
/*
 * BPF's side of the comparison, in the cheapest forms that we know: the helper
 * that returns only a count, NR_EVENTS known to the compiler, and a
 * thread's entry that is written in place and never deleted.
 */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#include "peer.h"

struct starts {
	__u64 start[NR_EVENTS];
};

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(max_entries, PEER_MAX_CPUS * PEER_MAX_EVENTS);
	__type(key, __u32);
	__type(value, __u32);
} counters SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct peer_cpu);
} cpus SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 4096);
	__type(key, __u32);
	__type(value, struct starts);
} threads SEC(".maps");

static __always_inline struct peer_cpu *this_cpu(void)
{
	return bpf_map_lookup_elem(&cpus, &(__u32){ 0 });
}

static __always_inline __u64 read_counter(__u32 event)
{
	return bpf_perf_event_read(&counters, !event ? BPF_F_CURRENT_CPU :
				   event * PEER_MAX_CPUS + bpf_get_smp_processor_id());
}

static __always_inline int begin(__u64 *start)
{
#pragma unroll
	for (int i = NR_EVENTS - 1; i >= 0; i--)
		start[i] = read_counter(i);
	return 0;
}

/* The first event was read before anything was looked up. */
static __always_inline int end(struct peer_cpu *cpu, const __u64 *start, __u64 first)
{
	first -= start[0];
	cpu->total[0] += first;
#pragma unroll
	for (int i = 1; i < NR_EVENTS; i++)
		cpu->total[i] += read_counter(i) - start[i];
	cpu->calls++;
	if (~first > cpu->least_inverted)
		cpu->least_inverted = ~first;
	return 0;
}

static __always_inline int enter_slot(void)
{
	struct peer_cpu *cpu = this_cpu();

	return cpu ? begin(cpu->start) : 0;
}

static __always_inline int leave_slot(void)
{
	__u64 now = read_counter(0);
	struct peer_cpu *cpu = this_cpu();

	return cpu ? end(cpu, cpu->start, now) : 0;
}

static __always_inline int enter_hash(void)
{
	__u32 tid = bpf_get_current_pid_tgid();
	struct starts *thread = bpf_map_lookup_elem(&threads, &tid);

	if (!thread) {
		bpf_map_update_elem(&threads, &tid, &(struct starts){}, BPF_NOEXIST);
		thread = bpf_map_lookup_elem(&threads, &tid);
	}
	return thread ? begin(thread->start) : 0;
}

static __always_inline int leave_hash(void)
{
	__u64 now = read_counter(0);
	__u32 tid = bpf_get_current_pid_tgid();
	struct starts *thread = bpf_map_lookup_elem(&threads, &tid);
	struct peer_cpu *cpu = this_cpu();

	return thread && cpu ? end(cpu, thread->start, now) : 0;
}

SEC("fentry/bench_2000") int fentry_slot_in(void *context)
{
	return enter_slot();
}

SEC("fexit/bench_2000") int fentry_slot_out(void *context)
{
	return leave_slot();
}

SEC("fentry/bench_2000") int fentry_hash_in(void *context)
{
	return enter_hash();
}

SEC("fexit/bench_2000") int fentry_hash_out(void *context)
{
	return leave_hash();
}

SEC("kprobe/bench_2000") int kprobe_slot_in(void *context)
{
	return enter_slot();
}

SEC("kretprobe/bench_2000") int kprobe_slot_out(void *context)
{
	return leave_slot();
}

SEC("kprobe/bench_2000") int kprobe_hash_in(void *context)
{
	return enter_hash();
}

SEC("kretprobe/bench_2000") int kprobe_hash_out(void *context)
{
	return leave_hash();
}

char licence[] SEC("license") = "GPL";
