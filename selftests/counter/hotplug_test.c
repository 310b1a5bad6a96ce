// SPDX-License-Identifier: GPL-2.0-only
/* Counting across CPU offline and online. Needs three CPUs. */
#include <pthread.h>
#include <sys/resource.h>

#include "harness.h"
#include "sources.h"

#define MAX_CPUS 64
#define GAPS "/sys/kernel/debug/pmc/gaps"

#define BEST_SOURCE (has_pmu() ? SOURCE_R0 : SOURCE_TRACEPOINT)

/* Reading through the device waits for a returning CPU's events. */
static void bring_back(int cpu, const char *name)
{
	set_online(cpu, true);
	ioctl_reading(name, KPMC_CPU_TOTAL);
}

TEST_F(ticks, offline_keeps_its_count)
{
	int set = fx_open_one("kept", self->event, 0, 0);
	struct debugfs_line line;

	tick_on(1, 20);
	ASSERT_EQ(0, take_snapshot(set, 0));
	tick_on(0, 1);
	set_online(1, false);
	line = debugfs_line("kept", 1);
	EXPECT_EQ(20, line.count);
	EXPECT_STREQ("offline", line.state);
	EXPECT_EQ(21, sleeping_count(set, KPMC_CPU_TOTAL));
	EXPECT_EQ(KPMC_STATE_COUNTING, sleeping_reading(set, KPMC_CPU_TOTAL).state);

	bring_back(1, "kept");
	tick_on(1, 300);
	EXPECT_EQ(320, atomic_count(set));
	EXPECT_EQ(variant->path, sleeping_reading(set, 1).path);
	EXPECT_LT(line.running_ns, sleeping_reading(set, 1).running_ns);
	line = debugfs_line("kept", 1);
	EXPECT_EQ(320, line.count);
	EXPECT_STREQ("counting", line.state);
	ASSERT_EQ(0, take_snapshot(set, 1));
	EXPECT_EQ(-ESTALE, fx_do(set, FX_DIFF));
}

/* The CPU's own PMU counts again before any task runs there, and no other can. */
TEST_F(ticks, a_gap_is_flagged_until_a_reset)
{
	int set = fx_open_one("gapped", self->event, 0, 0);
	uint32_t gap = self->event.type == PERF_TYPE_RAW ? 0 : KPMC_READING_GAP;

	bind_to_cpu(0);
	set_online(1, false);
	EXPECT_EQ(KPMC_READING_COUNTED, sleeping_reading(set, KPMC_CPU_TOTAL).flags);
	bring_back(1, "gapped");
	EXPECT_EQ(KPMC_READING_COUNTED, sleeping_reading(set, 0).flags);
	EXPECT_EQ(KPMC_READING_COUNTED | gap, sleeping_reading(set, 1).flags);
	EXPECT_EQ(KPMC_READING_COUNTED | gap, ioctl_reading("gapped", KPMC_CPU_TOTAL).flags);
	EXPECT_EQ(!!gap, file_has(GAPS, "cpu1 gapped "));
	EXPECT_FALSE(file_has(GAPS, "cpu0 gapped "));
	ASSERT_EQ(0, fx_do(set, FX_RESET));
	EXPECT_EQ(KPMC_READING_COUNTED, sleeping_reading(set, KPMC_CPU_TOTAL).flags);
	EXPECT_FALSE(file_has(GAPS, "gapped"));
}

TEST_F(ticks, opened_while_offline)
{
	int all, only;

	set_online(1, false);
	all = fx_open_one("all", self->event, 0, 0);
	only = fx_open_one("only", self->event, 0, BIT(1));
	ASSERT_LE(0, only);
	EXPECT_EQ(-ENODEV, sleeping_count(only, KPMC_CPU_TOTAL));
	EXPECT_EQ(NO_COUNT, debugfs_line("all", 1).count);
	tick_on(2, 1);

	bring_back(1, "all");
	ioctl_reading("only", 1);
	tick_on(1, 20);
	EXPECT_EQ(21, sleeping_count(all, KPMC_CPU_TOTAL));
	EXPECT_EQ(20, atomic_count(only));
}

TEST_F(ticks, stop_and_reset_reach_an_offline_cpu)
{
	int set = fx_open_one("idle", self->event, 0, 0);

	tick_on(1, 1);
	bind_to_cpu(0);
	set_online(1, false);
	fx_do(set, FX_STOP);
	bring_back(1, "idle");
	tick_on(1, 20);
	EXPECT_EQ(1, sleeping_count(set, 1));
	EXPECT_EQ(KPMC_STATE_STOPPED, sleeping_reading(set, 1).state);

	bind_to_cpu(0);
	set_online(1, false);
	ASSERT_EQ(0, fx_do(set, FX_RESET));
	ASSERT_EQ(0, fx_do(set, FX_START));
	bring_back(1, "idle");
	tick_on(1, 300);
	EXPECT_EQ(300, atomic_count(set));
}

TEST_F(ticks, any_order)
{
	int set = fx_open_one("order", self->event, 0, 0);
	/* x86 cannot take CPU 0 away. */
	int first = access("/sys/devices/system/cpu/cpu0/online", F_OK) ? 1 : 0;
	uint64_t truth[MAX_CPUS] = {}, offline = 0;
	unsigned int seed = 1 + variant->source + variant->path;

	for (int step = 0; step < 10; step++) {
		int cpu = first + rand_r(&seed) % (nr_cpus() - first);

		if (offline & BIT(cpu))
			bring_back(cpu, "order");
		else if (__builtin_popcountll(offline) < nr_cpus() - 1)
			set_online(cpu, false);
		else
			continue;
		offline ^= BIT(cpu);
		for (cpu = 0; cpu < nr_cpus(); cpu++) {
			if (!(offline & BIT(cpu))) {
				tick_on(cpu, 1 + step + cpu);
				truth[cpu] += 1 + step + cpu;
				EXPECT_EQ(truth[cpu], atomic_count(set));
			}
			EXPECT_EQ(truth[cpu], sleeping_count(set, cpu));
		}
	}
	if (!first)
		set_online(0, true);
}

static uint64_t own_switches(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

/* Making or releasing this event in a hotplug callback deadlocks. */
TEST(context_switches_resume)
{
	int switches = fx_open((struct fx_call){ .name = "cs", .list = "context-switches" });
	int set = fx_open_one("beside", tick_event(BEST_SOURCE), 0, 0);
	int64_t last = 0;

	for (int round = 1; round <= 2; round++) {
		uint64_t own;

		bind_to_cpu(0);
		set_online(1, false);
		EXPECT_LE(last, sleeping_count(switches, 1));
		last = sleeping_count(switches, 1);
		bring_back(1, "cs");
		ioctl_reading("beside", 1);
		tick_on(1, 5);
		own = own_switches();
		for (int i = 0; i < 20; i++)
			usleep(2000);
		/* For each time that we leave the CPU, something else leaves it to us. */
		own = own_switches() - own;
		EXPECT_LT(0, own);
		EXPECT_LE(last + 2 * (int64_t)own, atomic_count(switches));
		EXPECT_EQ(5 * round, atomic_count(set));
	}
}

/* A tracepoint makes the scheduler's own count the independent truth. */
TEST(context_switches_match_the_tracepoint)
{
	struct upmc_device *device = upmc_device_open();
	struct upmc_set *set = upmc_set_open(device, "context-switches,sched:sched_switch", NULL);
	struct upmc_reading before[2], after[2], again[2];

	bind_to_cpu(0);
	set_online(1, false);
	set_online(1, true);
	bind_to_cpu(1);
	/* Two readings that agree were taken without a switch between the events. */
	for (int turn = 0; turn < 2; turn++) {
		struct upmc_reading *readings = turn ? after : before;

		for (int i = 0; i < 25 * turn; i++)
			usleep(2000);
		do {
			ASSERT_EQ(2, upmc_set_read(set, 1, readings, 2, sizeof(*readings)));
			ASSERT_EQ(2, upmc_set_read(set, 1, again, 2, sizeof(*again)));
		} while (readings[0].count != again[0].count);
	}
	EXPECT_LT(0, after[0].count - before[0].count);
	EXPECT_EQ(after[1].count - before[1].count, after[0].count - before[0].count);
}

static void reconnect_ports(void)
{
	must(!execlp("reconnect-ports", "reconnect-ports", NULL), "reconnect-ports");
}

TEST(suspend_and_resume)
{
	int set = fx_open_one("asleep", tick_event(BEST_SOURCE), 0, 0);
	bool deep = file_has("/sys/power/mem_sleep", "[deep]");

	/* Hibernation takes the CPUs down in the same way. */
	if (!deep && !file_has("/sys/power/state", "disk"))
		SKIP(return, "no sleep state that takes CPUs down");
	tick_on(0, 1);
	tick_on(1, 20);
	ASSERT_EQ(0, take_snapshot(set, 0));
	write_file("/sys/module/suspend/parameters/pm_test_delay", "0");
	write_file("/sys/power/pm_test", "processors");
	/* So that no output is on its way. */
	sleep(1);
	write_file("/sys/power/state", deep ? "mem" : "disk");
	run_child(hold_child(reconnect_ports));
	ioctl_reading("asleep", 1);
	tick_on(1, 300);
	/* It really did go away. */
	ASSERT_EQ(0, take_snapshot(set, 1));
	EXPECT_EQ(-ESTALE, fx_do(set, FX_DIFF));
	tick_on(0, 4000);
	EXPECT_EQ(320, sleeping_count(set, 1));
	EXPECT_EQ(4001, atomic_count(set));
}

TEST(shared_pmu_changes_hands)
{
	int top = nr_cpus() - 1;

	for (int config = FX_SHARED_MOVES_EVENT; config <= FX_SHARED_MASK_ONLY; config++) {
		int set = fx_open_one("shared", pmu_event("fixture_shared", config), 0, 0);

		tick_on(0, 1);
		set_online(top, false);
		ioctl_reading("shared", KPMC_CPU_TOTAL);
		tick(20);
		bring_back(top, "shared");
		tick(300);
		EXPECT_EQ(321, sleeping_count(set, KPMC_CPU_TOTAL));
		EXPECT_EQ(301, sleeping_count(set, top));
		close(set);
	}
}

TEST(a_pmu_that_is_taken_away_reads_as_evicted)
{
	int set = fx_open_one("orphan", pmu_event("fixture_shared", FX_SHARED_MASK_ONLY), 0, 0);
	int top = nr_cpus() - 1;

	tick_on(top, 5);
	EXPECT_EQ(5, atomic_count(set));
	if (fx_do(set, FX_REVOKE) == -EOPNOTSUPP)
		SKIP(return, "this kernel cannot take a PMU from its events");
	EXPECT_EQ(-EBUSY, atomic_count(set));
	/* That makes kpmc ask every event's PMU who is in charge. */
	set_online(1, false);
	bring_back(1, "orphan");
	EXPECT_EQ(-EBUSY, sleeping_count(set, KPMC_CPU_TOTAL));
	EXPECT_STREQ("evicted", debugfs_line("orphan", top).state);
}

TEST(hardware_counts_as_soon_as_the_cpu_is_back)
{
	int set;

	if (!has_pmu())
		SKIP(return, "no PMU");
	set = fx_open((struct fx_call){ .list = "r0,context-switches" });
	for (int round = 1; round <= 3; round++) {
		bind_to_cpu(0);
		set_online(1, false);
		set_online(1, true);
		tick_on(1, 10);
		EXPECT_EQ(10 * round, atomic_count(set));
	}
}

static void *flip_cpu(void *done)
{
	for (int i = 0; i < 6; i++) {
		set_online(1, false);
		set_online(1, true);
	}
	__atomic_store_n((bool *)done, true, __ATOMIC_RELAXED);
	return NULL;
}

TEST_F(ticks, races_with_open_and_close)
{
	int steady = fx_open_one("steady", self->event, 0, 0);
	int set = -1, rounds = 0;
	bool done = false;
	pthread_t thread;

	ASSERT_EQ(0, pthread_create(&thread, NULL, flip_cpu, &done));
	do {
		close(set);
		set = fx_open_one("racer", self->event, 0, 0);
		ASSERT_LE(0, set);
		fx_do(set, FX_STOP);
		ASSERT_EQ(0, fx_do(set, FX_START));
		tick(7);
		rounds++;
		ASSERT_EQ(7, sleeping_count(set, KPMC_CPU_TOTAL));
	} while (!__atomic_load_n(&done, __ATOMIC_RELAXED));
	pthread_join(thread, NULL);

	ioctl_reading("racer", 1);
	ioctl_reading("steady", 1);
	tick_on(1, 1000);
	EXPECT_EQ(1007, sleeping_count(set, KPMC_CPU_TOTAL));
	EXPECT_EQ(1000 + 7 * rounds, sleeping_count(steady, KPMC_CPU_TOTAL));
}

TEST_HARNESS_MAIN
