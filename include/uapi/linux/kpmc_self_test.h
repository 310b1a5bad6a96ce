/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The ioctls of /dev/pmc with which "pmcctl doctor" tests kpmc on the machine that it
 * runs on. They follow the rules of <linux/kpmc.h>. Bind the caller to one CPU.
 */
#ifndef _UAPI_LINUX_KPMC_SELF_TEST_H
#define _UAPI_LINUX_KPMC_SELF_TEST_H

#include <linux/kpmc.h>

/**
 * struct kpmc_ioc_check_reads - KPMC_IOC_CHECK_READS: try kpmc_read() on this CPU
 * @size: of this struct
 * @flags: 0
 * @path: out: the &enum kpmc_path that it took
 * @compared: out: how often it read cycles both before and after perf did. This is
 *	0 without a PMU, or if others hold all its counters.
 * @agreed: out: how often perf's count lay between those two
 * @read_ns: out: the time that one read takes
 */
struct kpmc_ioc_check_reads {
	__u32 size;
	__u32 flags;
	__u32 path;
	__u32 compared;
	__u32 agreed;
	__u32 read_ns;
};

#define KPMC_IOC_CHECK_READS	_IO(KPMC_IOC_TYPE, 0x17)

/*
 * The functions kpmc_test_* are the only ones of kpmc's own that a profile may have.
 * None has arguments on the stack. A leaf executes so many instructions more than
 * an empty function, or with KPMC_SELF_TEST_FAULTS takes so many page faults.
 */
#define KPMC_TEST_INSTRUCTIONS		2000
#define KPMC_TEST_FAULTS		3
#define KPMC_TEST_CALLEES		3
#define KPMC_TEST_IRQ_INSTRUCTIONS	200000
#define KPMC_TEST_MAX_TIMES		256

/**
 * enum kpmc_scene - which of those functions to call
 * @KPMC_SCENE_EMPTY: kpmc_test_empty()
 * @KPMC_SCENE_ALONE: the leaf kpmc_test_loop_alone(), or kpmc_test_faults_alone()
 * @KPMC_SCENE_NESTED: kpmc_test_caller(), which calls the leaf kpmc_test_loop_nested()
 *	or kpmc_test_faults_nested() KPMC_TEST_CALLEES times; and kpmc_test_reference(),
 *	which does the same with a leaf that is not meant to be profiled
 * @KPMC_SCENE_INTERRUPTED: kpmc_test_interrupted(), which calls such a leaf and sends
 *	itself an interrupt whose handler executes KPMC_TEST_IRQ_INSTRUCTIONS
 */
enum kpmc_scene {
	KPMC_SCENE_EMPTY,
	KPMC_SCENE_ALONE,
	KPMC_SCENE_NESTED,
	KPMC_SCENE_INTERRUPTED,
};

#define KPMC_SELF_TEST_FAULTS	(1U << 0)

/**
 * struct kpmc_ioc_self_test - KPMC_IOC_SELF_TEST: call functions of known cost
 * @size: of this struct
 * @flags: KPMC_SELF_TEST_*
 * @scene: &enum kpmc_scene
 * @times: how often; above KPMC_TEST_MAX_TIMES the error is E2BIG
 *
 * It needs CAP_SYS_ADMIN.
 */
struct kpmc_ioc_self_test {
	__u32 size;
	__u32 flags;
	__u32 scene;
	__u32 times;
};

#define KPMC_IOC_SELF_TEST	_IO(KPMC_IOC_TYPE, 0x18)

#endif /* _UAPI_LINUX_KPMC_SELF_TEST_H */
