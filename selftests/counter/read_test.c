// SPDX-License-Identifier: GPL-2.0-only
/* N ticks read as N, by every route. Needs three CPUs. */
#include <fcntl.h>
#include <pthread.h>

#include "sources.h"

static struct fx_call read_in(int set, enum fx_context context)
{
	return fx(set, (struct fx_call){ .op = FX_READ, .context = context });
}

TEST_F(ticks, handlers_read_exactly)
{
	int set = fx_open_one("", self->event, 0, 0);
	uint64_t ticks = 0;

	ASSERT_LE(0, set);
	for (enum fx_context context = FX_IN_TASK; context <= FX_IN_IRQ; context++) {
		struct fx_call call;

		tick(1000 + context);
		ticks += 1000 + context;
		call = read_in(set, context);
		ASSERT_EQ(0, call.result) TH_LOG("context %d", context);
		EXPECT_EQ(ticks, call.value);
		ASSERT_EQ(0, call.snapshot_result);
		EXPECT_EQ(ticks, call.snapshot_value);
		if (context == FX_IN_IRQ)
			EXPECT_TRUE(call.was_hardirq);
	}
	EXPECT_EQ(variant->path, sleeping_reading(set, 0).path);
}

TEST_F(ticks, nmi_reads_exactly)
{
	int set = fx_open_one("", self->event, 0, 0);
	struct fx_call call;

	tick(4321);
	call = read_in(set, FX_IN_NMI);
	/* This may be the PMU's own handler, where its driver must not be called. */
	if (variant->source == SOURCE_R0 && variant->path == KPMC_PATH_DRIVER) {
		ASSERT_EQ(-EAGAIN, call.result);
		ASSERT_EQ(FX_UNTOUCHED, call.value);
	} else {
		ASSERT_EQ(0, call.result);
		ASSERT_EQ(4321, call.value);
		ASSERT_EQ(0, call.snapshot_result);
		ASSERT_EQ(4321, call.snapshot_value);
	}
	ASSERT_EQ(4321, sleeping_count(set, 0));
	if (!call.was_nmi)
		SKIP(return, "right in an interrupt, but this kernel has no NMIs");
}

TEST_F(ticks, all_routes_agree_on_each_cpu)
{
	int set = fx_open_one("agree", self->event, 0, 0);
	uint64_t total = 0;

	for (int cpu = 0; cpu < nr_cpus(); cpu++)
		tick_on(cpu, 700ULL * cpu);
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		struct debugfs_line line = debugfs_line("agree", cpu);
		uint64_t ticks = 700ULL * cpu;
		char scope[16];

		snprintf(scope, sizeof(scope), "cpu%d", cpu);
		EXPECT_STREQ(scope, line.scope);
		EXPECT_EQ(ticks, line.count);
		EXPECT_STREQ("counting", line.state);
		EXPECT_LT(0, line.running_ns);
		EXPECT_EQ(line.enabled_ns, line.running_ns);
		EXPECT_EQ(ticks, ioctl_reading("agree", cpu).count);
		EXPECT_EQ(ticks, sleeping_count(set, cpu));
		bind_to_cpu(cpu);
		EXPECT_EQ(ticks, atomic_count(set));
		total += ticks;
	}
	EXPECT_EQ(total, sleeping_count(set, KPMC_CPU_TOTAL));
	EXPECT_EQ(total, ioctl_reading("agree", KPMC_CPU_TOTAL).count);
	EXPECT_EQ(total, debugfs_line("agree", KPMC_CPU_TOTAL).count);
}

TEST_F(ticks, stop_start_and_reset)
{
	int set = fx_open_one("cycle", self->event, KPMC_SET_STOPPED, 0);

	tick(1);
	EXPECT_EQ(-ENODATA, atomic_count(set));
	EXPECT_EQ(-ENODATA, sleeping_count(set, 0));
	EXPECT_EQ(NO_COUNT, debugfs_line("cycle", 0).count);

	ASSERT_EQ(0, fx_do(set, FX_START));
	tick(20);
	ASSERT_EQ(0, fx_do(set, FX_START));
	fx_do(set, FX_STOP);
	tick(300);
	fx_do(set, FX_STOP);
	EXPECT_EQ(-ENODATA, atomic_count(set));
	EXPECT_EQ(20, sleeping_count(set, 0));
	EXPECT_EQ(KPMC_STATE_STOPPED, sleeping_reading(set, 0).state);

	ASSERT_EQ(0, fx_do(set, FX_START));
	tick(4000);
	EXPECT_EQ(4020, atomic_count(set));
	EXPECT_EQ(4020, sleeping_count(set, 0));
	EXPECT_EQ(KPMC_STATE_COUNTING, sleeping_reading(set, 0).state);

	ASSERT_EQ(0, fx_do(set, FX_RESET));
	tick(5);
	EXPECT_EQ(5, atomic_count(set));
	EXPECT_EQ(5, sleeping_count(set, KPMC_CPU_TOTAL));

	fx_do(set, FX_STOP);
	ASSERT_EQ(0, fx_do(set, FX_RESET));
	EXPECT_EQ(-ENODATA, sleeping_count(set, KPMC_CPU_TOTAL));
}

TEST_F(ticks, sets_are_independent)
{
	int first = fx_open_one("", self->event, 0, 0);
	int second;

	tick(1);
	second = fx_open_one("", self->event, 0, 0);
	tick(20);
	ASSERT_EQ(0, fx_do(first, FX_RESET));
	tick(300);
	EXPECT_EQ(300, atomic_count(first));
	close(first);
	tick(4000);
	EXPECT_EQ(4320, atomic_count(second));
}

TEST_F(ticks, mask_with_a_gap)
{
	int set = fx_open_one("gap", self->event, 0, BIT(0) | BIT(2));

	tick_on(0, 1);
	tick_on(2, 300);
	EXPECT_EQ(300, atomic_count(set));
	tick_on(1, 20);
	EXPECT_EQ(-ENODEV, atomic_count(set));
	EXPECT_EQ(-ENXIO, sleeping_count(set, 1));
	EXPECT_EQ(-ENXIO, sleeping_count(set, 1 << 20));
	EXPECT_FALSE(debugfs_line("gap", 1).found);
	EXPECT_EQ(300, sleeping_count(set, 2));
	EXPECT_EQ(301, sleeping_count(set, KPMC_CPU_TOTAL));
}

static void tick_on_two_cpus(void)
{
	tick_on(0, 1000);
	tick_on(1, 234);
}

TEST_F(ticks, follow_this_task)
{
	struct child other = hold_child(tick_on_two_cpus);
	int set = fx_open((struct fx_call){ .event = self->event, .nr_events = 1,
					    .tid = getpid() });

	tick_on(0, 1);
	ASSERT_EQ(0, take_snapshot(set, 0));
	run_child(other);
	tick_on(1, 20);
	EXPECT_EQ(21, atomic_count(set));
	tick_on(2, 300);
	EXPECT_EQ(321, read_in(set, FX_IN_KPROBE).value);
	ASSERT_EQ(0, take_snapshot(set, 1));
	EXPECT_EQ(320, fx(set, (struct fx_call){ .op = FX_DIFF }).value);

	fx_do(set, FX_STOP);
	tick(7);
	ASSERT_EQ(0, fx_do(set, FX_START));
	tick(4000);
	EXPECT_EQ(4321, sleeping_count(set, KPMC_CPU_TOTAL));
	EXPECT_EQ(KPMC_STATE_COUNTING, sleeping_reading(set, KPMC_CPU_TOTAL).state);
	EXPECT_EQ(-ENXIO, sleeping_count(set, 0));
}

TEST_F(ticks, outlive_another_task)
{
	struct child other = hold_child(tick_on_two_cpus);
	int set = fx_open((struct fx_call){ .name = "other", .event = self->event,
					    .nr_events = 1, .tid = other.pid });

	tick(5);
	EXPECT_EQ(-ESRCH, atomic_count(set));
	run_child(other);
	EXPECT_EQ(1234, sleeping_count(set, KPMC_CPU_TOTAL));
	EXPECT_EQ(KPMC_STATE_STOPPED, sleeping_reading(set, KPMC_CPU_TOTAL).state);
	EXPECT_EQ(1234, debugfs_line("other", KPMC_CPU_TOTAL).count);
	EXPECT_FALSE(debugfs_line("other", 0).found);
}

TEST_F(ticks, inherit_across_a_stop)
{
	int set = fx_open((struct fx_call){ .event = self->event, .nr_events = 1, .tid = getpid(),
					    .flags = KPMC_SET_INHERIT | KPMC_SET_STOPPED });
	struct child born_running, born_stopped[3];

	/* Several, because perf may swap our events with those of one. */
	for (int i = 0; i < 3; i++)
		born_stopped[i] = hold_child(tick_on_two_cpus);
	ASSERT_EQ(0, fx_do(set, FX_START));
	for (int i = 0; i < 3; i++)
		run_child(born_stopped[i]);
	EXPECT_EQ(3 * 1234, sleeping_count(set, KPMC_CPU_TOTAL));
	EXPECT_EQ(-EOPNOTSUPP, atomic_count(set));

	born_running = hold_child(tick_on_two_cpus);
	fx_do(set, FX_STOP);
	run_child(born_running);
	ASSERT_EQ(0, fx_do(set, FX_START));
	run_child(hold_child(tick_on_two_cpus));
	EXPECT_EQ(4 * 1234, sleeping_count(set, KPMC_CPU_TOTAL));
}

TEST_F(ticks, snapshots_know_what_compares)
{
	int set = fx_open_one("", self->event, 0, 0);

	take_snapshot(set, 0);
	tick(77);
	take_snapshot(set, 1);
	EXPECT_EQ(77, fx(set, (struct fx_call){ .op = FX_DIFF }).value);
	EXPECT_EQ(-EINVAL, fx(set, (struct fx_call){ .op = FX_DIFF, .index = 1 }).result);

	tick(1);
	take_snapshot(set, 0);
	EXPECT_EQ(-ERANGE, fx_do(set, FX_DIFF));

	tick_on(1, 500);
	take_snapshot(set, 1);
	EXPECT_EQ(-EXDEV, fx_do(set, FX_DIFF));

	take_snapshot(set, 0);
	fx_do(set, FX_RESET);
	tick(600);
	take_snapshot(set, 1);
	EXPECT_EQ(-ESTALE, fx_do(set, FX_DIFF));

	take_snapshot(set, 0);
	fx_do(set, FX_STOP);
	EXPECT_EQ(-ENODATA, take_snapshot(set, 1));
	EXPECT_EQ(-EINVAL, fx_do(set, FX_DIFF));
	fx_do(set, FX_START);
	take_snapshot(set, 1);
	EXPECT_EQ(-ESTALE, fx_do(set, FX_DIFF));
}

struct reader {
	int set;
	bool stop;
	unsigned long reads;
};

static void *read_from_afar(void *data)
{
	struct reader *reader = data;

	bind_to_cpu(1);
	while (!__atomic_load_n(&reader->stop, __ATOMIC_RELAXED)) {
		sleeping_count(reader->set, 0);
		__atomic_add_fetch(&reader->reads, 1, __ATOMIC_RELAXED);
	}
	return NULL;
}

TEST_F(ticks, remote_reads_disturb_nothing)
{
	struct reader reader = { .set = fx_open_one("", self->event, 0, 0) };
	int64_t ticks = 0;
	pthread_t thread;

	ASSERT_EQ(0, pthread_create(&thread, NULL, read_from_afar, &reader));
	while (ticks < 300 || __atomic_load_n(&reader.reads, __ATOMIC_RELAXED) < 100) {
		int64_t count;

		tick(3);
		ticks += 3;
		count = atomic_count(reader.set);
		/* The other CPU may be holding perf's lock. */
		if (variant->path != KPMC_PATH_DRIVER || count != -EAGAIN)
			ASSERT_EQ(ticks, count);
	}
	__atomic_store_n(&reader.stop, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);
	EXPECT_EQ(ticks, sleeping_count(reader.set, 0));
}

TEST(sixteen_events)
{
	int set = fx_open((struct fx_call){ .event = tick_event(SOURCE_TRACEPOINT),
					    .nr_events = KPMC_MAX_EVENTS });

	ASSERT_LE(0, set);
	tick_on(1, 16);
	for (unsigned int i = 0; i < KPMC_MAX_EVENTS; i++) {
		struct fx_call call = fx(set, (struct fx_call){ .op = FX_READ, .index = i });

		EXPECT_EQ(16, call.value);
		EXPECT_EQ(16, call.snapshot_value);
	}
	EXPECT_EQ(-EINVAL, fx(set, (struct fx_call){ .op = FX_READ, .index = 16 }).result);
	EXPECT_EQ(-EINVAL, fx(set, (struct fx_call){ .op = FX_READ_SLEEPING, .index = 16 }).result);
}

TEST(page_faults_by_mode)
{
	const size_t page = (size_t)getpagesize();
	char *memory = mmap(NULL, 150 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);
	int set = fx_open((struct fx_call){ .list = "faults,faults:u,faults:k", .tid = getpid() });
	int zero = open("/dev/zero", O_RDONLY);

	/* The first turn touches no new page, and warms up the code. */
	for (size_t pages = 0; pages <= 50; pages += 50) {
		take_snapshot(set, 0);
		for (size_t i = 0; i < 2 * pages; i++)
			memory[i * page] = 1;
		ASSERT_EQ(pages * page, read(zero, memory + 100 * page, pages * page));
		take_snapshot(set, 1);
	}
	EXPECT_EQ(150, fx(set, (struct fx_call){ .op = FX_DIFF, .index = 0 }).value);
	EXPECT_EQ(100, fx(set, (struct fx_call){ .op = FX_DIFF, .index = 1 }).value);
	EXPECT_EQ(50, fx(set, (struct fx_call){ .op = FX_DIFF, .index = 2 }).value);
}

TEST(cpu_clock_lies_between_sleeping_reads)
{
	int set = fx_open((struct fx_call){ .list = "cpu-clock" });

	bind_to_cpu(0);
	for (enum fx_context context = FX_IN_TASK; context <= FX_IN_IRQ; context++) {
		int64_t before = sleeping_count(set, 0);
		int64_t during = (int64_t)read_in(set, context).value;

		EXPECT_LT(0, before);
		EXPECT_LT(before, during);
		EXPECT_LT(during, sleeping_count(set, 0));
	}
}

/* Nothing tries these counters before the probe does. */
TEST(clocks_are_never_taken_for_registers)
{
	int set;

	bind_to_cpu(0);
	set = fx_open((struct fx_call){ .list = "cpu-clock,task-clock", .tid = getpid() });
	bind_to_cpu(1);
	EXPECT_EQ(0, read_in(set, FX_IN_NMI).snapshot_result);
}

TEST(every_register_and_mode)
{
	struct fx_call call = {};
	unsigned int nr;
	int64_t cycles;
	int set;

	if (!has_pmu())
		SKIP(return, "no PMU");
	/* Only arm64 is sure to have a counter left for cycles. */
	nr = nr_raw_counters() - !ON_ARM64;
	snprintf(call.list, sizeof(call.list), "r0:uk,r0:k,r0:u,%s%scycles", repeated("r0", nr - 3),
		 nr > 3 ? "," : "");
	set = fx_open(call);
	tick_on(0, 99);
	for (unsigned int i = 0; i <= nr; i++) {
		struct fx_call sleeping = { .op = FX_READ_SLEEPING, .index = i };

		EXPECT_EQ(KPMC_PATH_DIRECT, fx(set, sleeping).reading.path);
		if (i < nr)
			EXPECT_EQ(i == 2 ? 0 : 99,
				  fx(set, (struct fx_call){ .op = FX_READ, .index = i }).value);
	}
	cycles = (int64_t)fx(set, (struct fx_call){
		.op = FX_READ_SLEEPING, .index = nr }).reading.count;
	EXPECT_LT(cycles, fx(set, (struct fx_call){ .op = FX_READ, .index = nr }).value);
}

#ifdef __aarch64__
TEST(long_counter)
{
	int set = fx_open_one("", tick_event(SOURCE_R0_LONG), 0, 0);
	bool native = getenv("NATIVE_LONG_COUNTERS");

	tick_on(0, 6400);
	EXPECT_EQ(6400, read_in(set, FX_IN_KPROBE).value);
	EXPECT_EQ(6400, sleeping_count(set, 0));
	EXPECT_EQ(native ? KPMC_PATH_DIRECT : KPMC_PATH_DRIVER, sleeping_reading(set, 0).path);
}
#endif

/* Each round is one of the driver's periods: 2^31 events, or with full-width writes 2^47. */
TEST(wraps_of_the_register)
{
	bool narrow = ON_ARM64 || getenv("NARROW_PERIODS");
	uint64_t ticks = 0;
	int set;

	if (!has_pmu())
		SKIP(return, "no PMU");
	set = fx_open_one("wrap", tick_event(SOURCE_R0), 0, 0);
	bind_to_cpu(0);
	for (int round = 0; round < 7; round++) {
		struct fx_call call = fx(set, (struct fx_call){ .op = FX_WRAP });

		ASSERT_LT(BIT(narrow ? 30 : 46), call.value);
		ASSERT_GT(BIT(narrow ? 32 : 48), call.value);
		ticks += call.value;
		ASSERT_EQ(32, call.tally.exact);
		ASSERT_EQ(ticks, atomic_count(set));
	}
	EXPECT_EQ(ticks, sleeping_count(set, 0));
	EXPECT_EQ(ticks, debugfs_line("wrap", 0).count);
}

TEST_HARNESS_MAIN
