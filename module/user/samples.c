// SPDX-License-Identifier: GPL-2.0-only
/* From an overflow to a record. Any context, NMI included. */
#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>

#include "samples.h"
#include "stream/stream.h"

/* Our own frames, perf's and the interrupt's, which lie before the sampled ones. */
#define OWN_FRAMES	32
/* Task, softirq, interrupt and NMI. */
#define NR_LEVELS	4

struct draft {
	bool busy;
	struct kpmc_record record;
	unsigned long addresses[OWN_FRAMES + KPMC_MAX_STACK + 1];
};

static_assert(offsetof(struct draft, addresses) == offsetofend(struct draft, record));

struct drafts {
	struct draft by_level[NR_LEVELS];
};

/* A record that is being built. It is too large for an NMI's stack. */
static struct drafts __percpu *drafts;

/* stack_trace_save_regs() is not exported, so unwind from here, and look for the sample. */
static unsigned int save_kernel_stack(unsigned long *addresses, unsigned long sampled)
{
#ifdef CONFIG_STACKTRACE
	unsigned int nr = stack_trace_save(addresses, OWN_FRAMES + KPMC_MAX_STACK, 0);

	for (unsigned int first = 0; first < nr; first++) {
		if (addresses[first] != sampled)
			continue;
		nr = min_t(unsigned int, nr - first, KPMC_MAX_STACK);
		for (unsigned int i = 0; i < nr; i++)
			addresses[i] = addresses[first + i];
		return nr;
	}
#endif
	addresses[0] = sampled;
	return 1;
}

static void save_stacks(struct draft *draft, struct pt_regs *regs)
{
	struct kpmc_record *record = &draft->record;

	record->sample.nr_kernel = save_kernel_stack(draft->addresses, instruction_pointer(regs));
	record->nr_values = record->sample.nr_kernel;
	if (current->mm && !(current->flags & PF_KTHREAD) && user_mode(task_pt_regs(current)))
		draft->addresses[record->nr_values++] = instruction_pointer(task_pt_regs(current));
}

void kpmc_record_sample(const struct kpmc_sample *sample, void *data)
{
	struct draft *draft = &raw_cpu_ptr(drafts)->by_level[interrupt_context_level()];
	const struct kpmc_recorder *recorder = data;
	bool in_kernel = !user_mode(sample->regs);
	struct {
		struct kpmc_record record;
		unsigned long address;
	} brief = {
		.record = {
			.type = KPMC_RECORD_SAMPLE,
			.nr_values = 1,
			.flags = sample->throttled ? KPMC_RECORD_THROTTLED : 0,
			.source = READ_ONCE(recorder->id),
			.sample = { .period = sample->period, .nr_kernel = in_kernel },
		},
		.address = instruction_pointer(sample->regs),
	};

	/* preempt_count() changes late in an interrupt, so this level's draft may be in use. */
	if (!recorder->with_stacks || !in_kernel || READ_ONCE(draft->busy)) {
		kpmc_stream_write(recorder->stream, &brief.record);
		return;
	}
	WRITE_ONCE(draft->busy, true);
	barrier();
	draft->record = brief.record;
	save_stacks(draft, sample->regs);
	kpmc_stream_write(recorder->stream, &draft->record);
	barrier();
	WRITE_ONCE(draft->busy, false);
}

int kpmc_samples_init(void)
{
	drafts = alloc_percpu(struct drafts);
	return drafts ? 0 : -ENOMEM;
}

void kpmc_samples_exit(void)
{
	free_percpu(drafts);
}
