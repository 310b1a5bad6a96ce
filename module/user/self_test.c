// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's half of pmcctl doctor's tests. <linux/kpmc_self_test.h> says what each does. */
#include <linux/irq_work.h>
#include <linux/irqflags.h>
#include <linux/kpmc.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "ioctls.h"

#define NR_COMPARISONS	64
#define NR_TIMINGS	8
#define READS_PER_TIMING 32

static void compare_with_perf(struct kpmc_set *set, int cpu, struct kpmc_ioc_check_reads *arg)
{
	struct kpmc_reading perf;
	u64 before, after;

	if (kpmc_read(set, 0, &before) || kpmc_read_cpu(set, 0, cpu, &perf) ||
	    kpmc_read(set, 0, &after))
		return;
	arg->path = perf.path;
	arg->compared++;
	arg->agreed += before <= perf.count && perf.count <= after && before < after;
}

/* This uses the clock, because a guest's cycle counter leaves out what its hypervisor does. */
static u32 time_a_read(struct kpmc_set *set)
{
	u64 least = U32_MAX;

	for (int i = 0; i < NR_TIMINGS; i++) {
		u64 start = ktime_get_ns(), value;
		int err = 0;

		for (int n = 0; !err && n < READS_PER_TIMING; n++)
			err = kpmc_read(set, 0, &value);
		if (!err)
			least = min(least, (ktime_get_ns() - start) / READS_PER_TIMING);
	}
	return least;
}

int kpmc_ioctl_check_reads(const struct kpmc_ucmd *ucmd)
{
	struct kpmc_ioc_check_reads *arg = ucmd->arg;
	int cpu = raw_smp_processor_id();
	/* Not pinned, so that it evicts nobody. */
	const struct kpmc_opts opts = {
		.flags = KPMC_SET_MULTIPLEX | KPMC_SET_LENIENT,
		.cpus = cpumask_of(cpu),
	};
	struct kpmc_set *set;

	if (arg->flags)
		return -EINVAL;
	set = kpmc_open(NULL, "cycles", &opts);
	if (IS_ERR(set))
		return PTR_ERR(set);
	*arg = (struct kpmc_ioc_check_reads){ .size = arg->size };
	for (int i = 0; i < NR_COMPARISONS; i++)
		compare_with_perf(set, cpu, arg);
	if (arg->compared)
		arg->read_ns = time_a_read(set);
	kpmc_close(set);
	return kpmc_ucmd_respond(ucmd);
}

typedef void leaf_t(void);

static __always_inline void loop(void)
{
	kpmc_arch_spin(KPMC_TEST_INSTRUCTIONS);
}

static __always_inline void faults(void)
{
	const char __user *nothing = NULL;
	char byte __always_unused;

	OPTIMIZER_HIDE_VAR(nothing);
	for (int i = 0; i < KPMC_TEST_FAULTS; i++)
		if (!get_user(byte, nothing))
			break;
}

static __always_inline void call_thrice(leaf_t *leaf)
{
	for (int i = 0; i < KPMC_TEST_CALLEES; i++)
		leaf();
}

/*
 * Each has its own asm(), so the compiler cannot merge twins or make tail calls. They
 * are aligned alike, because x86's mitigation of ITS goes by the place in a cache line.
 */
#define TEST_FUNCTION(name, parameter, work)				\
	static noinline void __aligned(64) kpmc_test_##name(parameter)	\
	{								\
		work;							\
		asm volatile("/* " #name " */");			\
	}

TEST_FUNCTION(empty, void, barrier())
TEST_FUNCTION(loop_alone, void, loop())
TEST_FUNCTION(loop_nested, void, loop())
TEST_FUNCTION(loop_unprobed, void, loop())
TEST_FUNCTION(faults_alone, void, faults())
TEST_FUNCTION(faults_nested, void, faults())
TEST_FUNCTION(faults_unprobed, void, faults())
TEST_FUNCTION(caller, leaf_t *leaf, call_thrice(leaf))
TEST_FUNCTION(reference, leaf_t *leaf, call_thrice(leaf))

static void on_interrupt(struct irq_work *work)
{
	for (int i = 0; i < KPMC_TEST_IRQ_INSTRUCTIONS / KPMC_TEST_INSTRUCTIONS; i++)
		loop();
}

static noinline void kpmc_test_interrupted(leaf_t *leaf)
{
	struct irq_work work = IRQ_WORK_INIT_HARD(on_interrupt);

	irq_work_queue(&work);
	leaf();
	irq_work_sync(&work);
}

/* Every call is by a pointer that the compiler cannot follow, so it makes no clones. */
static void call_with(void (*function)(leaf_t *leaf), leaf_t *leaf)
{
	OPTIMIZER_HIDE_VAR(function);
	function(leaf);
}

static void play(enum kpmc_scene scene, bool with_faults)
{
	leaf_t *unprobed = with_faults ? kpmc_test_faults_unprobed : kpmc_test_loop_unprobed;
	leaf_t *nested = with_faults ? kpmc_test_faults_nested : kpmc_test_loop_nested;
	leaf_t *alone = with_faults ? kpmc_test_faults_alone : kpmc_test_loop_alone;

	if (scene == KPMC_SCENE_NESTED) {
		call_with(kpmc_test_caller, nested);
		call_with(kpmc_test_reference, unprobed);
	} else if (scene == KPMC_SCENE_INTERRUPTED) {
		call_with(kpmc_test_interrupted, unprobed);
	} else {
		alone = scene == KPMC_SCENE_EMPTY ? kpmc_test_empty : alone;
		OPTIMIZER_HIDE_VAR(alone);
		alone();
	}
}

int kpmc_ioctl_self_test(const struct kpmc_ucmd *ucmd)
{
	const struct kpmc_ioc_self_test *arg = ucmd->arg;

	if ((arg->flags & ~KPMC_SELF_TEST_FAULTS) || arg->scene > KPMC_SCENE_INTERRUPTED)
		return -EINVAL;
	if (arg->times > KPMC_TEST_MAX_TIMES)
		return -E2BIG;
	for (u32 i = 0; i < arg->times; i++) {
		play(arg->scene, arg->flags & KPMC_SELF_TEST_FAULTS);
		cond_resched();
	}
	return 0;
}
