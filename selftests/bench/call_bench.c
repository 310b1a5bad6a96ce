// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reading one of this module's parameters measures something, in instructions:
 * the least of many runs, on one CPU. The difference with and without a profile
 * is what that adds.
 */
#include <linux/kpmc.h>
#include <linux/kthread.h>
#include <linux/module.h>

#define RUNS 1000

#ifndef __noipa
#define __noipa __attribute__((__noipa__))
#endif

static struct kpmc_set *set;
static struct kpmc_region *region;

static __noipa void bench_leaf(void)
{
}

static __noipa void bench_parent(void)
{
	bench_leaf();
	barrier();
}

static void in_region(void)
{
	kpmc_region_end(region, kpmc_region_begin(region));
}

static int least_of(void (*action)(void), char *text)
{
	u64 least = U64_MAX, before, after;

	for (int i = 0; i < RUNS; i++) {
		int err = kpmc_read(set, 0, &before);

		action();
		err = err ?: kpmc_read(set, 0, &after);
		if (err)
			return err;
		least = min(least, after - before);
	}
	return sysfs_emit(text, "%llu\n", least);
}

static int measure(char *text, const struct kernel_param *param)
{
	return least_of(param->arg, text);
}

module_param_call(call, NULL, measure, bench_leaf, 0400);
module_param_call(nested, NULL, measure, bench_parent, 0400);
module_param_call(region, NULL, measure, in_region, 0400);

static struct task_struct *asker, *answerer;

static int answer(void *unused)
{
	for (;;) {
		set_current_state(TASK_IDLE);
		if (kthread_should_stop())
			break;
		wake_up_process(asker);
		schedule();
	}
	__set_current_state(TASK_RUNNING);
	return 0;
}

static void switch_twice(void)
{
	set_current_state(TASK_UNINTERRUPTIBLE);
	wake_up_process(answerer);
	schedule();
}

/* As real-time tasks, whose scheduling costs the same every time. */
static int measure_switches(char *text, const struct kernel_param *param)
{
	int result;

	asker = current;
	answerer = kthread_create(answer, NULL, "call_bench");
	if (IS_ERR(answerer))
		return PTR_ERR(answerer);
	sched_set_fifo(answerer);
	sched_set_fifo(asker);
	result = least_of(switch_twice, text);
	kthread_stop(answerer);
	sched_set_normal(asker, 0);
	return result;
}

module_param_call(two_switches, NULL, measure_switches, NULL, 0400);

static int __init bench_init(void)
{
	region = kpmc_region_create("bench");
	if (IS_ERR(region))
		return PTR_ERR(region);
	set = kpmc_open("bench", "instructions", NULL);
	if (IS_ERR(set))
		kpmc_region_destroy(region);
	return PTR_ERR_OR_ZERO(set);
}

static void __exit bench_exit(void)
{
	kpmc_close(set);
	kpmc_region_destroy(region);
}

module_init(bench_init);
module_exit(bench_exit);
MODULE_DESCRIPTION("What profiling a call costs");
MODULE_LICENSE("GPL");
