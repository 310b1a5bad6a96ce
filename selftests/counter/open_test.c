// SPDX-License-Identifier: GPL-2.0-only
/* What kpmc_open() takes and refuses, and who gets scarce counters. Needs three CPUs. */
#include <fcntl.h>
#include <glob.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>

#include "harness.h"
#include "helpers.h"

#define CACHE(cache, op, result) (PERF_COUNT_HW_CACHE_##cache | \
	PERF_COUNT_HW_CACHE_OP_##op << 8 | PERF_COUNT_HW_CACHE_RESULT_##result << 16)

static int open_list(const char *name, const char *list, uint32_t flags)
{
	struct fx_call call = { .flags = flags };

	snprintf(call.name, sizeof(call.name), "%s", name);
	snprintf(call.list, sizeof(call.list), "%s", list);
	return fx_open(call);
}

static int events_of(const char *name, struct kpmc_event *events)
{
	struct kpmc_ioc_describe about = {
		.size = sizeof(about),
		.flags = KPMC_DESCRIBE_BY_NAME,
		.events = (uintptr_t)events,
		.nr_events = KPMC_MAX_EVENTS,
		.event_size = sizeof(*events),
	};
	int fd = open("/dev/pmc", O_RDWR);

	snprintf(about.name, sizeof(about.name), "%s", name);
	must(!ioctl(fd, KPMC_IOC_DESCRIBE, &about), name);
	close(fd);
	return (int)about.nr_events;
}

TEST(spellings)
{
	static const struct {
		const char *typed, *label;
		uint32_t type;
		uint64_t config;
		uint32_t flags;
	} cases[] = {
		{ "cycles", "cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
		{ " CPU-Cycles ,\n", "cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
		{ "branches", "branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
		{ "branch-misses", "branch-misses", PERF_TYPE_HARDWARE,
		  PERF_COUNT_HW_BRANCH_MISSES },
		{ "cs:K", "cs:k", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES,
		  KPMC_EVENT_KERNEL },
		{ "faults : ku", "faults:uk", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS,
		  KPMC_EVENT_USER | KPMC_EVENT_KERNEL },
		{ "{ faults, }:u", "faults:u", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS,
		  KPMC_EVENT_USER | KPMC_EVENT_PINNED },
		{ "l1-dcache-load-misses", "L1-dcache-load-misses", PERF_TYPE_HW_CACHE,
		  CACHE(L1D, READ, MISS) },
		{ "LLC-stores", "LLC-stores", PERF_TYPE_HW_CACHE, CACHE(LL, WRITE, ACCESS) },
		{ "dtlb-misses-prefetch", "dTLB-misses-prefetch", PERF_TYPE_HW_CACHE,
		  CACHE(DTLB, PREFETCH, MISS) },
		{ "branch-load-misses", "branch-load-misses", PERF_TYPE_HW_CACHE,
		  CACHE(BPU, READ, MISS) },
		{ "l1i", "l1i", PERF_TYPE_HW_CACHE, CACHE(L1I, READ, ACCESS) },
		{ "r1A", "r1a", PERF_TYPE_RAW, 0x1a },
		{ "R0x8:u", "r0x8:u", PERF_TYPE_RAW, 8, KPMC_EVENT_USER },
		{ "rfedcba9876543210", "rfedcba9876543210", PERF_TYPE_RAW, 0xfedcba9876543210 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		int set = open_list("spelt", cases[i].typed, KPMC_SET_LENIENT | KPMC_SET_STOPPED);
		struct kpmc_event events[KPMC_MAX_EVENTS];

		ASSERT_LE(0, set) TH_LOG("%s", cases[i].typed);
		ASSERT_EQ(1, events_of("spelt", events));
		EXPECT_STREQ(cases[i].label, events[0].label);
		EXPECT_EQ(cases[i].type, events[0].type);
		EXPECT_EQ(cases[i].config, events[0].config);
		EXPECT_EQ(cases[i].flags, events[0].flags);
		close(set);
	}
}

TEST(bad_lists)
{
	static const struct {
		const char *list;
		int err;
	} cases[] = {
		{ "cylces", ENOENT }, { "cs,cycle", ENOENT }, { "cs cs", ENOENT }, { "r", ENOENT },
		{ "r0x", ENOENT }, { "r12g", ENOENT }, { "r10000000000000000", ENOENT },
		{ "LLC-", ENOENT }, { "LLC-loads-stores", ENOENT },
		{ "sched:sched_switch", ENOENT },
		{ "cs:p", EINVAL }, { "cs:", EINVAL }, { ":u", EINVAL }, { "", EINVAL },
		{ " , ", EINVAL }, { "{}", EINVAL }, { "{cs", EINVAL }, { "cs}", EINVAL },
		{ "{{cs}}", EINVAL }, { "{cs}cs", EINVAL }, { "cs{cs}", EINVAL },
		{ "cs,cs,cs,cs,cs,cs,cs,cs,cs,cs,cs,cs,cs,cs,cs,cs,cs", E2BIG },
		/* No emulated CPU has these. */
		{ "cs,node-prefetches", EOPNOTSUPP }, { "L1-icache-prefetch-misses", EOPNOTSUPP },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		int err = open_list("bad", cases[i].list, 0);

		EXPECT_EQ(-cases[i].err, err) TH_LOG("%s", cases[i].list);
	}
	EXPECT_FALSE(debugfs_line("bad", KPMC_CPU_TOTAL).found);
}

TEST(names)
{
	char name[KPMC_NAME_SIZE + 1] = "";
	int set = open_list("Taken_1.x-y", "cs", 0);

	ASSERT_LE(0, set);
	EXPECT_EQ(-EEXIST, open_list("Taken_1.x-y", "faults", 0));
	EXPECT_EQ(-EEXIST, open_list("default", "cs", 0));
	close(set);
	EXPECT_LE(0, open_list("Taken_1.x-y", "faults", 0));
	EXPECT_EQ(-EINVAL, open_list("two words", "cs", 0));
	EXPECT_EQ(-EINVAL, open_list("line\n", "cs", 0));
	EXPECT_EQ(-EINVAL, open_list("@1", "cs", 0));
	EXPECT_EQ(-EINVAL, open_list("..", "cs", 0));
	memset(name, 'n', KPMC_NAME_SIZE - 1);
	EXPECT_LE(0, open_list(name, "cs", 0));
	memset(name, 'n', KPMC_NAME_SIZE);
	EXPECT_EQ(-ENAMETOOLONG, open_list(name, "cs", 0));
}

TEST(bad_options)
{
	EXPECT_EQ(-EINVAL, open_list("", "cs", 1U << 31));
	EXPECT_EQ(-EINVAL, open_list("", "cs", KPMC_SET_PERSIST));
	EXPECT_EQ(-EINVAL, open_list("", "cs", KPMC_SET_INHERIT));
	EXPECT_EQ(-EINVAL, fx_open((struct fx_call){ .list = "cs", .cpus = 1, .tid = getpid() }));
}

TEST(refused_pmus)
{
	struct kpmc_event kprobe = pmu_event("kprobe", 0), uprobe = pmu_event("uprobe", 0);

	/* perf would take both of these. */
	kprobe.config1 = (uintptr_t)"vfs_read";
	uprobe.config1 = (uintptr_t)"/bin/busybox";
	EXPECT_EQ(-EOPNOTSUPP, fx_open_one("", kprobe, KPMC_SET_LENIENT, 0));
	EXPECT_EQ(-EOPNOTSUPP, fx_open_one("", uprobe, KPMC_SET_LENIENT, 0));
	EXPECT_EQ(-EOPNOTSUPP, fx_open_one("", pmu_event("breakpoint", 0), KPMC_SET_LENIENT, 0));
	EXPECT_EQ(-EOPNOTSUPP, fx_open_one("", (struct kpmc_event){ .type = 4242 }, 0, 0));
	EXPECT_EQ(-EOPNOTSUPP, fx_open_one("", pmu_event("fixture_cpu", 99), 0, 0));
}

TEST(unsupported_is_never_zero)
{
	int set = fx_open_one("none", pmu_event("fixture_cpu", 99), KPMC_SET_LENIENT, 0);
	struct debugfs_line line = debugfs_line("none", 0);

	EXPECT_EQ(-EOPNOTSUPP, atomic_count(set));
	EXPECT_EQ(-EOPNOTSUPP, sleeping_count(set, 0));
	EXPECT_EQ(-EOPNOTSUPP, sleeping_count(set, KPMC_CPU_TOTAL));
	EXPECT_EQ(NO_COUNT, line.count);
	EXPECT_STREQ("unsupported", line.state);
	EXPECT_EQ(0, ioctl_reading("none", 0).flags);
}

TEST(total_of_some_cpus_says_so)
{
	int set = fx_open_one("even", pmu_event("fixture_cpu", FX_PMU_EVEN_CPUS), 0, 0);
	struct kpmc_reading total;
	struct debugfs_line line;

	tick_on(0, 1);
	tick_on(2, 300);
	tick_on(1, 20);
	EXPECT_EQ(-EOPNOTSUPP, atomic_count(set));
	total = sleeping_reading(set, KPMC_CPU_TOTAL);
	EXPECT_EQ(301, total.count);
	EXPECT_EQ(KPMC_READING_COUNTED | KPMC_READING_PARTIAL, total.flags);
	line = debugfs_line("even", KPMC_CPU_TOTAL);
	EXPECT_STREQ("some", line.scope);
}

TEST(shared_pmu_counts_once)
{
	for (int config = FX_SHARED_MOVES_EVENT; config <= FX_SHARED_MASK_ONLY; config++) {
		int set = fx_open_one("", pmu_event("fixture_shared", config), 0, 0);

		tick_on(0, 1);
		EXPECT_EQ(-EOPNOTSUPP, atomic_count(set));
		tick_on(nr_cpus() - 1, 20);
		EXPECT_EQ(21, atomic_count(set));
		EXPECT_EQ(21, sleeping_count(set, KPMC_CPU_TOTAL));
		EXPECT_EQ(KPMC_READING_COUNTED, sleeping_reading(set, KPMC_CPU_TOTAL).flags);
		close(set);
	}
}

FIXTURE(scarce) {
	struct kpmc_event event;
	unsigned int counters;
};

FIXTURE_VARIANT(scarce) {
	enum source source;
};

FIXTURE_VARIANT_ADD(scarce, r0) { SOURCE_R0 };
FIXTURE_VARIANT_ADD(scarce, fixture_pmu) { SOURCE_FIXTURE_PMU };

FIXTURE_SETUP(scarce)
{
	if (variant->source == SOURCE_R0 && !has_pmu())
		SKIP(return, "no PMU");
	self->counters = variant->source == SOURCE_R0 ? nr_raw_counters() : FX_PMU_COUNTERS;
	self->event = tick_event(variant->source);
	bind_to_cpu(0);
}

FIXTURE_TEARDOWN(scarce)
{
}

static int open_many(struct kpmc_event event, unsigned int nr, uint32_t flags)
{
	return fx_open((struct fx_call){ .event = event, .nr_events = nr, .flags = flags });
}

TEST_F(scarce, full_pmu_is_refused_whole)
{
	int first = open_many(self->event, 2, 0);

	EXPECT_EQ(-EBUSY, open_many(self->event, self->counters - 1, 0));
	/* What did fit has been given back. */
	EXPECT_LE(0, open_many(self->event, self->counters - 2, 0));
	EXPECT_EQ(-EBUSY, open_many(self->event, 1, 0));
	tick(12);
	EXPECT_EQ(12, atomic_count(first));
}

TEST_F(scarce, restart_evicts_nobody)
{
	int older = open_many(self->event, 1, 0);
	int younger;

	tick(1);
	fx_do(older, FX_STOP);
	younger = open_many(self->event, self->counters, 0);
	ASSERT_LE(0, younger);
	EXPECT_EQ(-EBUSY, fx_do(older, FX_START));
	tick(20);
	for (unsigned int i = 0; i < self->counters; i++)
		EXPECT_EQ(20, fx(younger, (struct fx_call){ .op = FX_READ, .index = i }).value);
	EXPECT_EQ(KPMC_STATE_STOPPED, sleeping_reading(older, 0).state);

	close(younger);
	ASSERT_EQ(0, fx_do(older, FX_START));
	tick(300);
	EXPECT_EQ(301, atomic_count(older));
}

TEST_F(scarce, unpinned_yields_and_says_so)
{
	int flexible = fx_open_one("flexible", self->event, KPMC_SET_MULTIPLEX, 0);
	struct debugfs_line line;
	int pinned;

	tick(1);
	ASSERT_EQ(0, take_snapshot(flexible, 0));
	pinned = open_many(self->event, self->counters, 0);
	ASSERT_LE(0, pinned);
	tick(20);
	EXPECT_EQ(-EAGAIN, atomic_count(flexible));
	line = debugfs_line("flexible", 0);
	EXPECT_EQ(1, line.count);
	EXPECT_STREQ("multiplexed", line.state);
	EXPECT_LT(line.running_ns, line.enabled_ns);
	EXPECT_EQ(-ENODATA, sleeping_count(open_many(self->event, 1, KPMC_SET_MULTIPLEX), 0));

	close(pinned);
	/* A new pinned event makes perf hand the counters out again. */
	ASSERT_LE(0, open_many(self->event, 1, 0));
	ASSERT_EQ(0, take_snapshot(flexible, 1));
	EXPECT_EQ(-ESTALE, fx_do(flexible, FX_DIFF));
}

TEST_F(scarce, groups_fit_whole_in_an_unpinned_set)
{
	self->event.flags = KPMC_EVENT_PINNED;
	EXPECT_EQ(-EBUSY, open_many(self->event, self->counters + 1, KPMC_SET_MULTIPLEX));
}

/* perf prefers an older pinned event, so one that wakes up takes our counter. */
TEST_F(scarce, eviction_lasts_until_a_reset)
{
	struct perf_event_attr attr = {
		.type = self->event.type, .size = sizeof(attr), .pinned = 1, .disabled = 1,
	};
	int rival = (int)syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);
	int filler = open_many(self->event, self->counters - 1, 0);
	int set = fx_open_one("victim", self->event, 0, 0);
	struct debugfs_line line;

	ASSERT_LE(0, filler);
	tick(1);
	ASSERT_EQ(0, ioctl(rival, PERF_EVENT_IOC_ENABLE, 0));
	tick(20);
	EXPECT_EQ(-EBUSY, atomic_count(set));
	EXPECT_EQ(-EBUSY, sleeping_count(set, 0));
	EXPECT_EQ(-EBUSY, sleeping_count(set, KPMC_CPU_TOTAL));
	EXPECT_EQ(0, sleeping_count(set, 1));
	line = debugfs_line("victim", 0);
	EXPECT_EQ(NO_COUNT, line.count);
	EXPECT_STREQ("evicted", line.state);

	EXPECT_EQ(-EBUSY, fx_do(set, FX_RESET));
	close(rival);
	fx_do(set, FX_STOP);
	fx_do(set, FX_START);
	EXPECT_EQ(-EBUSY, atomic_count(set));
	EXPECT_EQ(0, fx_do(set, FX_RESET));
	tick(300);
	EXPECT_EQ(300, atomic_count(set));
	EXPECT_EQ(300, sleeping_count(set, KPMC_CPU_TOTAL));
}

static void tick_on_0_and_1(void)
{
	tick_on(0, 1);
	tick_on(1, 20);
}

static void have_a_child_tick(void)
{
	run_child(hold_child(tick_on_0_and_1));
}

/* Once a task has exited, perf no longer shows that its event was evicted. */
TEST(eviction_of_a_task_that_is_gone)
{
	struct kpmc_event r0 = tick_event(SOURCE_R0);

	if (!has_pmu())
		SKIP(return, "no PMU");
	bind_to_cpu(0);
	for (int round = 0; round < 4; round++) {
		bool inherit = round & 1, crowded = round & 2;
		struct child child = hold_child(inherit ? have_a_child_tick : tick_on_0_and_1);
		int crowd = fx_open((struct fx_call){ .event = r0, .cpus = BIT(1),
						      .nr_events = nr_raw_counters() - !crowded });
		int set = fx_open((struct fx_call){ .event = r0, .nr_events = 1, .tid = child.pid,
						    .flags = inherit ? KPMC_SET_INHERIT : 0 });

		run_child(child);
		EXPECT_EQ(crowded ? -EBUSY : 21, sleeping_count(set, KPMC_CPU_TOTAL))
			TH_LOG("round %d", round);
		close(set);
		close(crowd);
	}
}

#define NR_CHILDREN	4
#define SPELL_NS	50000000

static void spend_a_spell_on_1(void)
{
	struct timespec start, now;

	tick_on(1, 20);
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	do {
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	} while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec < SPELL_NS);
}

static void have_children_spend_spells(void)
{
	for (int i = 0; i < NR_CHILDREN; i++)
		run_child(hold_child(spend_a_spell_on_1));
}

/* Each try at giving an event its turn brings its times up to date. */
static void set_turns(const char *milliseconds)
{
	glob_t found;

	must(!glob("/sys/bus/event_source/devices/{armv8*,cpu}/perf_event_mux_interval_ms",
		   GLOB_BRACE, NULL, &found), "the PMU");
	write_file(found.gl_pathv[0], milliseconds);
	globfree(&found);
}

/* Linux 7.3 forgets how long the event of a child that exits has been waiting. */
TEST(children_that_end_without_their_turn)
{
	struct kpmc_event r0 = tick_event(SOURCE_R0);
	struct kpmc_reading reading;
	struct child child;
	int set;

	if (!has_pmu())
		SKIP(return, "no PMU");
	bind_to_cpu(0);
	set_turns("1000");
	child = hold_child(have_children_spend_spells);
	ASSERT_LE(0, fx_open((struct fx_call){
		.event = r0, .nr_events = nr_raw_counters(), .cpus = BIT(1) }));
	set = fx_open((struct fx_call){
		.event = r0, .nr_events = 1, .tid = child.pid,
		.flags = KPMC_SET_INHERIT | KPMC_SET_MULTIPLEX,
	});
	run_child(child);
	set_turns("4");
	reading = sleeping_reading(set, KPMC_CPU_TOTAL);
	EXPECT_EQ(0, reading.count);
	EXPECT_LT(NR_CHILDREN * SPELL_NS / 10 * 9, reading.enabled_ns - reading.running_ns);
}

TEST_HARNESS_MAIN
