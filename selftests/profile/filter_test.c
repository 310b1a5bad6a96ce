// SPDX-License-Identifier: GPL-2.0-only
/* Which calls a profile lets in, and how it splits them into rows. */
#include <pthread.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "harness.h"
#include "profiles.h"

#define CGROUPS "/tmp/filter-cgroups"

static void *work_20(void *unused)
{
	play("work", 1, 20);
	return NULL;
}

static void work_300(void)
{
	play("work", 1, 300);
}

/* 1 in this thread, 20 in a new one, 300 in a child, and interrupts. */
static void work_everywhere(void)
{
	pthread_t thread;

	play("work", 1, 1);
	must(!pthread_create(&thread, NULL, work_20, NULL), "pthread_create");
	must(!pthread_join(thread, NULL), "pthread_join");
	run_child(hold_child(work_300));
	play("interrupted", 1, 0);
}

static struct upmc_profile *profile_work(struct upmc_profile_opts opts)
{
	return profile_functions("work in_interrupt", NULL, opts);
}

TEST(process_has_its_later_threads)
{
	pid_t pid = getpid();
	struct upmc_profile *profile =
		profile_work((struct upmc_profile_opts){ .pids = &pid, .nr_pids = 1 });

	work_everywhere();
	EXPECT_EQ(21, row_of(profile, 0).cost.total);
	EXPECT_EQ(0, lost(row_of(profile, 0)));
	EXPECT_EQ(0, row_of(profile, 1).calls.calls);
}

TEST(thread_or_process)
{
	struct child child = hold_child(work_300);
	pid_t tid = getpid();
	struct upmc_profile *profile = profile_work((struct upmc_profile_opts){
		.tids = &tid, .nr_tids = 1, .pids = &child.pid, .nr_pids = 1 });

	work_everywhere();
	EXPECT_EQ(1, row_of(profile, 0).cost.total);
	run_child(child);
	EXPECT_EQ(301, row_of(profile, 0).cost.total);
}

/* A CPU remembers the filter's verdict on the task that runs. */
TEST(verdict_is_not_the_next_task_s_or_an_interrupt_s)
{
	pid_t tid = getpid();
	struct upmc_profile *profile =
		profile_work((struct upmc_profile_opts){ .tids = &tid, .nr_tids = 1 });

	bind_to_cpu(0);
	for (int i = 0; i < 10; i++) {
		play("work", 3, 1);
		play("interrupted", 3, 0);
		run_child(hold_child(work_300));
	}
	EXPECT_EQ(30, row_of(profile, 0).cost.total);
	EXPECT_EQ(0, row_of(profile, 1).calls.calls);
}

TEST(cpu_on_which_a_call_begins)
{
	struct upmc_profile *profile =
		profile_functions("migrate", NULL, (struct upmc_profile_opts){ .cpus = "1" });

	for (int cpu = 0; cpu < 3; cpu++) {
		bind_to_cpu(cpu);
		play("migrate", 1, 0);
	}
	EXPECT_EQ(1, row_of(profile, 0).calls.calls);
	EXPECT_EQ(2 * nr_cpus() + 1, row_of(profile, 0).cost.total);
}

static void work_in(const char *cgroup, unsigned int ticks)
{
	char path[64];

	snprintf(path, sizeof(path), CGROUPS "%s/cgroup.procs", cgroup);
	write_file(path, "0");
	play("work", 1, ticks);
}

TEST(cgroup_and_those_below)
{
	struct upmc_profile *profile;

	ASSERT_EQ(0, mkdir(CGROUPS, 0700));
	ASSERT_EQ(0, mount("none", CGROUPS, "cgroup2", 0, NULL));
	ASSERT_EQ(0, mkdir(CGROUPS "/a", 0700) || mkdir(CGROUPS "/a/b", 0700));
	profile = profile_work((struct upmc_profile_opts){ .cgroup = "/a" });
	work_in("/a", 1);
	work_in("/a/b", 20);
	work_in("", 300);
	EXPECT_EQ(21, row_of(profile, 0).cost.total);
	EXPECT_EQ(0, rmdir(CGROUPS "/a/b") || rmdir(CGROUPS "/a"));
	EXPECT_EQ(0, umount(CGROUPS) || rmdir(CGROUPS));
}

TEST(keys_past_the_cap_share_a_row)
{
	static const char *const names[] = { "first", "second", "third", "fourth", "first" };
	struct upmc_profile *profile =
		profile_work((struct upmc_profile_opts){ .by = KPMC_BY_COMM, .max_keys = 3 });

	play("interrupted", 1, 0);
	for (unsigned int i = 0; i < ARRAY_SIZE(names); i++) {
		ASSERT_EQ(0, prctl(PR_SET_NAME, names[i]));
		play("work", 1, 1 << i);
	}
	EXPECT_EQ(10, row_by_key(profile, "(interrupt)").cost.total);
	EXPECT_EQ(1 + 16, row_by_key(profile, "first").cost.total);
	EXPECT_EQ(2, row_by_key(profile, "second").cost.total);
	EXPECT_EQ(4 + 8, row_of(profile, 0).cost.total);
}

TEST(by_pid)
{
	struct upmc_profile *profile =
		profile_work((struct upmc_profile_opts){ .by = KPMC_BY_PID });
	char pid[16];

	work_everywhere();
	snprintf(pid, sizeof(pid), "%d", getpid());
	EXPECT_EQ(21, row_by_key(profile, pid).cost.total);
	EXPECT_EQ(0, row_of(profile, 0).calls.calls);
}

TEST(by_cpu)
{
	struct upmc_profile *profile =
		profile_work((struct upmc_profile_opts){ .by = KPMC_BY_CPU });

	for (int cpu = 0; cpu < 3; cpu++) {
		bind_to_cpu(cpu);
		play("work", 1, 10 + cpu);
	}
	EXPECT_EQ(10, row_by_key(profile, "0").cost.total);
	EXPECT_EQ(12, row_by_key(profile, "2").cost.total);
}

TEST(by_caller_counts_a_recursion_once)
{
	struct upmc_profile *profile = profile_functions("recurse", NULL,
		(struct upmc_profile_opts){ .by = KPMC_BY_CALLER });
	struct row outer, inner;

	play("recurse", 2, 5);
	outer = row_by_key(profile, "calls_write+0x");
	inner = row_by_key(profile, "fxc_recurse+0x");
	EXPECT_EQ(2, outer.calls.calls);
	EXPECT_EQ(2 * 15, outer.cost.total);
	EXPECT_EQ(8, inner.calls.calls);
	EXPECT_EQ(0, inner.cost.total);
	EXPECT_EQ(8 * 3, inner.cost.self);
}

TEST_HARNESS_MAIN
