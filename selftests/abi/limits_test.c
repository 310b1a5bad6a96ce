// SPDX-License-Identifier: GPL-2.0-only
/* Each limit can be reached and not passed, and the memory is the caller's. */
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "harness.h"
#include "profiles.h"
#include "requests.h"

#define CGROUPS "/tmp/limits"
#define MIB (1024 * 1024ULL)

static const struct kpmc_target span = {
	.kind = KPMC_TARGET_SPAN, .name = "fxc_begin", .place = "fxc_end",
};

static struct kpmc_ioc_profile_open *stage_span(struct stage *stage)
{
	stage_set(stage, request_for(KPMC_IOC_PROFILE_OPEN));
	stage->target[0] = span;
	return &stage->arg.profile_open;
}

/* What was opened is closed again. */
static int try_profile(struct stage *stage)
{
	int err = call(stage->fd, KPMC_IOC_PROFILE_OPEN, &stage->arg);

	return err ? err : control(stage->fd, KPMC_IOC_PROFILE_CLOSE, stage->arg.profile_open.id);
}

TEST(profiles)
{
	struct stage stage;
	struct kpmc_ioc_profile_open *arg = stage_span(&stage);

	for (int i = 0; i < KPMC_MAX_PROFILES; i++)
		ASSERT_EQ(0, call(stage.fd, KPMC_IOC_PROFILE_OPEN, arg));
	ASSERT_EQ(0, control(stage.fd, KPMC_IOC_PROFILE_CLOSE, arg->id));
	ASSERT_EQ(0, call(stage.fd, KPMC_IOC_PROFILE_OPEN, arg));
	EXPECT_EQ(-EUSERS, call(stage.fd, KPMC_IOC_PROFILE_OPEN, arg));
}

/* Sets @field to its limit and to one more, and back. */
#define EXPECT_LIMIT(field, limit) do {			\
	typeof(field) before = (field);			\
							\
	(field) = (limit);				\
	EXPECT_EQ(0, try_profile(&stage));		\
	(field) = (limit) + 1;				\
	EXPECT_EQ(-E2BIG, try_profile(&stage));		\
	(field) = before;				\
} while (0)

TEST(the_parts_of_a_profile)
{
	static struct kpmc_target targets[KPMC_MAX_TARGETS + 1];
	static struct kpmc_event events[KPMC_MAX_EVENTS + 1];
	static int32_t tasks[KPMC_MAX_TASKS + 1];
	struct stage stage;
	struct kpmc_ioc_profile_open *arg = stage_span(&stage);

	for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
		targets[i] = (struct kpmc_target){
			.kind = KPMC_TARGET_REGION, .flags = KPMC_TARGET_OPTIONAL, .name = "absent",
		};
	targets[0] = span;
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		events[i] = stage.event[0];
	for (size_t i = 0; i < ARRAY_SIZE(tasks); i++)
		tasks[i] = stage.task;
	arg->targets = (uintptr_t)targets;
	arg->events = (uintptr_t)events;
	arg->pids = (uintptr_t)tasks;
	arg->tids = (uintptr_t)tasks;
	arg->above = 0;

	EXPECT_LIMIT(arg->nr_targets, KPMC_MAX_TARGETS);
	EXPECT_LIMIT(arg->nr_events, KPMC_MAX_EVENTS);
	EXPECT_LIMIT(arg->nr_pids, KPMC_MAX_TASKS);
	EXPECT_LIMIT(arg->nr_tids, KPMC_MAX_TASKS);
	EXPECT_LIMIT(arg->max_active, KPMC_MAX_ACTIVE);
}

TEST(names)
{
	struct stage stage;
	struct kpmc_ioc_profile_open *arg = stage_span(&stage);
	struct { char *text; size_t size; int at_limit; } names[] = {
		{ arg->name, KPMC_NAME_SIZE },
		{ stage.event->label, KPMC_LABEL_SIZE },
		{ stage.target->place, KPMC_SYMBOL_SIZE, -ENOENT },
		{ stage.target->name, KPMC_SYMBOL_SIZE, -ENOENT },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		memset(names[i].text, 'x', names[i].size);
		EXPECT_EQ(-ENAMETOOLONG, try_profile(&stage));
		names[i].text[names[i].size - 1] = '\0';
		EXPECT_EQ(names[i].at_limit, try_profile(&stage));
	}
}

static void enter_new_cgroup(void)
{
	must(!unshare(CLONE_NEWNS), "unshare");
	must(!mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL), "mount");
	mkdir(CGROUPS, 0700);
	must(!mount("none", CGROUPS, "cgroup2", 0, NULL), "mount");
	write_file(CGROUPS "/cgroup.subtree_control", "+memory");
	rmdir(CGROUPS "/own");
	must(!mkdir(CGROUPS "/own", 0700), "mkdir");
	write_file(CGROUPS "/own/cgroup.procs", "0");
}

static uint64_t charged(void)
{
	return read_number(CGROUPS "/own/memory.current");
}

/* Each CPU may hold a batch of 64 pages that are charged and not yet used. */
#define SLACK (nr_cpus() * MIB / 2)

TEST(memory_is_charged_to_the_caller)
{
	struct kpmc_ioc_stream_open stream = { .size = sizeof(stream), .bytes = 4 * MIB };
	struct kpmc_event events[KPMC_MAX_EVENTS];
	struct kpmc_ioc_profile_open *arg;
	struct stage stage;
	uint64_t before;

	enter_new_cgroup();
	arg = stage_span(&stage);
	arg->max_keys = 2000;
	before = charged();
	ASSERT_EQ(0, call(stage.fd, KPMC_IOC_PROFILE_OPEN, arg));
	EXPECT_LT(8 * SLACK, arg->memory);
	EXPECT_LT(arg->memory - SLACK, charged() - before);
	EXPECT_GT(arg->memory + arg->memory / 10 + SLACK, charged() - before);
	stage_clear(&stage);
	EXPECT_GT(before + SLACK, charged());

	stage_set(&stage, request_for(KPMC_IOC_OPEN));
	before = charged();
	ASSERT_EQ(0, call(stage.fd, KPMC_IOC_STREAM_OPEN, &stream));
	EXPECT_LT(before + nr_cpus() * stream.bytes - SLACK, charged());

	/* The events' specifications alone take this much. */
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		events[i] = (struct kpmc_event){ .type = PERF_TYPE_SOFTWARE, .config = UINT32_MAX };
	stage.arg.open.events = (uintptr_t)events;
	stage.arg.open.nr_events = KPMC_MAX_EVENTS;
	stage.arg.open.flags = KPMC_SET_LENIENT;
	before = charged();
	for (int i = 0; i < 1000; i++)
		ASSERT_EQ(0, call(stage.fd, KPMC_IOC_OPEN, &stage.arg));
	EXPECT_LT(before + 1000 * sizeof(events) - SLACK / 2, charged());
}

static void overspend(void)
{
	struct stage stage;
	struct kpmc_ioc_profile_open *arg;

	enter_new_cgroup();
	write_file(CGROUPS "/own/memory.max", "8M");
	arg = stage_span(&stage);
	arg->max_keys = 4000;
	_exit(-call(stage.fd, KPMC_IOC_PROFILE_OPEN, arg));
}

TEST(a_full_cgroup_leaves_nothing_behind)
{
	int observer = open("/dev/pmc", O_RDWR | O_CLOEXEC), status;
	struct child child = hold_child(overspend);

	/* The OOM killer prints a backtrace. */
	hush_console(true);
	ASSERT_EQ(1, write(child.go, "", 1));
	ASSERT_EQ(child.pid, waitpid(child.pid, &status, 0));
	hush_console(false);
	EXPECT_TRUE(WIFSIGNALED(status) ? WTERMSIG(status) == SIGKILL :
					  WEXITSTATUS(status) == ENOMEM) TH_LOG("%#x", status);
	EXPECT_EQ(0, count_profiles(observer));
}

TEST_HARNESS_MAIN
