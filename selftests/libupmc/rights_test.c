// SPDX-License-Identifier: GPL-2.0-only
/* What libupmc can count only as root, and what it says to others. Needs three CPUs. */
#include <signal.h>

#include "harness.h"
#include "self.h"

#define PARANOID	"/proc/sys/kernel/perf_event_paranoid"
#define TICK		"pmc_fixture:tick"

TEST(what_happens_only_in_the_kernel_is_counted_there)
{
	struct upmc_counter *counter = upmc_counter_open("cs,cs:u," TICK ",fixture_cpu/config=0/",
							 NULL);

	ASSERT_NE(NULL, counter) TH_LOG("%s", upmc_error());
	for (int i = 0; i < 10; i++)
		usleep(10000);
	tick(12);
	EXPECT_LE(5, value_of(counter, 0));
	EXPECT_EQ(0, value_of(counter, 1));
	EXPECT_EQ(12, value_of(counter, 2));
	EXPECT_EQ(12, value_of(counter, 3));
}

TEST(an_uncore_event_follows_its_cpumask)
{
	struct upmc_counter *counter = upmc_counter_open("fixture_shared/config=1/", NULL);

	ASSERT_NE(NULL, counter) TH_LOG("%s", upmc_error());
	tick_on(0, 1);
	tick_on(1, 20);
	EXPECT_EQ(21, value_of(counter, 0));
	EXPECT_EQ(NULL, upmc_counter_open("{cs,fixture_shared/config=1/}", NULL));
	EXPECT_TRUE(error_has("cannot be in one group"));
}

static int open_for_nobody(const char *event, const char *cpus)
{
	struct upmc_counter *counter = cpus ? NULL : upmc_counter_open(event, NULL);
	struct upmc_ring *ring = cpus ? open_ring(event, (struct upmc_ring_opts){ .cpus = cpus }) :
					NULL;

	upmc_counter_close(counter);
	upmc_ring_close(ring);
	return counter || ring ? 0 : errno;
}

static void become(uid_t uid)
{
	must(!setresuid(uid, uid, 0), "setresuid");
}

/* Debian's kernels refuse everything at level 3. */
TEST(refusals_name_the_sysctl)
{
	become(65534);
	EXPECT_EQ(EACCES, open_for_nobody("faults", NULL));
	EXPECT_TRUE(error_has("is 3: set it with sysctl kernel.perf_event_paranoid=2"));

	become(0);
	write_file(PARANOID, "2");
	become(65534);
	EXPECT_EQ(0, open_for_nobody("faults,task-clock", NULL));
	EXPECT_EQ(EACCES, open_for_nobody("cs", NULL));
	EXPECT_TRUE(error_has("in kernel mode: kernel.perf_event_paranoid is 2"));
	EXPECT_EQ(EACCES, open_for_nobody("faults", "0"));
	EXPECT_TRUE(error_has("kernel.perf_event_paranoid=0"));
	EXPECT_EQ(NULL, open_with("faults", (struct upmc_opts){ .tid = 1 }));
	EXPECT_TRUE(error_has("not yours to trace"));
	EXPECT_EQ(NULL, open_ring("faults", (struct upmc_ring_opts){ .bytes = 64 << 20 }));
	EXPECT_TRUE(error_has("kernel.perf_event_mlock_kb"));
	become(0);
	write_file(PARANOID, "3");
}

TEST(a_ring_on_cpus_merges_them_by_time)
{
	struct upmc_ring *ring = open_ring(TICK, (struct upmc_ring_opts){
		.cpus = "2, 0", .period = 10 });
	const struct upmc_record *record;
	char order[16] = "", *end = order;

	ASSERT_NE(NULL, ring) TH_LOG("%s", upmc_error());
	for (int i = 0; i < 9; i++)
		tick_on(2 - i % 3, 10);
	while (upmc_ring_next(ring, &record) > 0 && end < order + sizeof(order) - 1) {
		if (record->type != UPMC_RECORD_SAMPLE)
			continue;
		*end++ = (char)('0' + record->cpu);
		EXPECT_EQ(UPMC_RECORD_KERNEL, record->flags);
	}
	EXPECT_STREQ("202020", order);
}

static volatile sig_atomic_t last_code;

static void note_code(int signal, siginfo_t *info, void *context)
{
	last_code = info->si_code;
}

/* Never on the build machine: on some kernels this hangs. */
TEST(a_clock_stops_at_its_limit)
{
	const struct sigaction action = { .sa_sigaction = note_code, .sa_flags = SA_SIGINFO };
	struct upmc_counter *counter = open_with("task-clock:uk", (struct upmc_opts){
		.flags = UPMC_COUNTER_STOPPED, .period = 5000000 });
	int64_t stopped_at;

	ASSERT_NE(NULL, counter);
	ASSERT_EQ(0, sigaction(SIGRTMIN, &action, NULL) ||
		  upmc_counter_set_signal(counter, 0, SIGRTMIN, 0) ||
		  upmc_counter_refresh(counter, 0, 2));
	while (last_code != POLL_HUP)
		continue;
	stopped_at = value_of(counter, 0);
	spin(1000000);
	EXPECT_LE(9000000, stopped_at);
	EXPECT_EQ(stopped_at, value_of(counter, 0));
}

static int try_cache_event(const char *name, const char *kind, void *nr)
{
	struct upmc_counter *counter = strcmp(kind, "cache") ? NULL : upmc_counter_open(name, NULL);

	*(int *)nr += !strcmp(kind, "cache") &&
		      (counter ? value_of(counter, 0) >= 0 :
				 errno == EOPNOTSUPP && error_has(name));
	upmc_counter_close(counter);
	return 0;
}

TEST(every_cache_event_opens_or_is_called_unsupported)
{
	int nr = 0;

	EXPECT_EQ(0, upmc_walk_generic_events(try_cache_event, &nr));
	EXPECT_EQ(PERF_COUNT_HW_CACHE_MAX * PERF_COUNT_HW_CACHE_OP_MAX *
		  PERF_COUNT_HW_CACHE_RESULT_MAX, nr);
}

TEST_HARNESS_MAIN
