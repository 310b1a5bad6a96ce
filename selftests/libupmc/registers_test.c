// SPDX-License-Identifier: GPL-2.0-only
/* libupmc on the guest's PMU, with ticks for the truth. Needs two CPUs. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "harness.h"
#include "self.h"

#define TICKS "r0:k"

/* @format has a %s for @nr times raw event 0. */
static struct upmc_counter *open_many(const char *format, unsigned int nr)
{
	char events[256];

	snprintf(events, sizeof(events), format, repeated("r0", nr));
	return upmc_counter_open(events, NULL);
}

FIXTURE(pmu) {
	struct upmc_counter *counter;
	struct upmc_device *device;
	unsigned int nr;
};

FIXTURE_SETUP(pmu)
{
	self->nr = nr_raw_counters();
	allow_register_reads(true);
	bind_to_cpu(0);
	self->device = upmc_device_open();
	ASSERT_NE(NULL, self->device);
}

FIXTURE_TEARDOWN(pmu)
{
	upmc_counter_close(self->counter);
	allow_register_reads(!ON_ARM64);
}

/* It ends with the device, or when closed. */
static struct upmc_set *take_the_counters(struct upmc_device *device)
{
	struct upmc_set *set = upmc_set_open(device, repeated("r0", nr_raw_counters()), NULL);

	must(set, upmc_error());
	return set;
}

TEST_F(pmu, exact_from_every_register_and_without_the_kernel)
{
	struct upmc_counter *reads = upmc_counter_open("syscalls:sys_enter_read", NULL);
	uint64_t nr_reads;

	ASSERT_NE(NULL, reads) TH_LOG("%s", upmc_error());
	self->counter = open_many("{%s}:k", self->nr);
	ASSERT_NE(NULL, self->counter) TH_LOG("%s", upmc_error());
	nr_reads = value_of(reads, 0);
	for (int64_t round = 1; round <= 20; round++) {
		tick_on(round % 3 == 1, 11);
		usleep(round % 2 * 1000);
		for (unsigned int i = 0; i < self->nr; i++) {
			EXPECT_EQ(11 * round, value_of(self->counter, i));
			EXPECT_EQ(1, upmc_counter_reads_register(self->counter, i));
		}
	}
	/* Only that of this count itself. */
	EXPECT_EQ(1, value_of(reads, 0) - nr_reads);
	upmc_counter_close(reads);

	ASSERT_EQ(0, upmc_counter_reset(self->counter));
	tick(5);
	EXPECT_EQ(5, value_of(self->counter, 3));
	ASSERT_EQ(0, upmc_counter_stop(self->counter));
	tick(100);
	EXPECT_EQ(5, value_of(self->counter, 3));
	EXPECT_EQ(0, upmc_counter_reads_register(self->counter, 3));
	EXPECT_TRUE(error_has("stopped"));
}

TEST_F(pmu, falls_back_and_says_why)
{
	static const struct {
		const char *events;
		struct upmc_opts opts;
		const char *why;
	} cases[] = {
		{ TICKS, { .flags = UPMC_COUNTER_SYSCALL }, "asks for that" },
		{ TICKS, { .flags = UPMC_COUNTER_INHERIT }, "children" },
		{ TICKS, { .period = 10 }, "period" },
#ifdef __aarch64__
		{ "armv8_pmuv3/event=0,long/k", {}, "cannot be read from user mode" },
#endif
		{ TICKS, {}, REGISTER_SWITCH },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		if (i + 1 == ARRAY_LENGTH(cases))
			allow_register_reads(false);
		upmc_counter_close(self->counter);
		self->counter = open_with(cases[i].events, cases[i].opts);
		ASSERT_NE(NULL, self->counter) TH_LOG("%s", upmc_error());
		tick(42);
		EXPECT_EQ(42, value_of(self->counter, 0));
		EXPECT_EQ(0, upmc_counter_reads_register(self->counter, 0));
		EXPECT_TRUE(error_has(cases[i].why));
	}
}

static struct upmc_counter *shared;
static int64_t seen;

/* With a counter of its own in the same register. */
static void read_shared(void *unused)
{
	struct upmc_counter *own = upmc_counter_open(TICKS, NULL);

	tick_on(1, 5000);
	seen = upmc_counter_reads_register(shared, 0) ? -1 : value_of(shared, 0);
	upmc_counter_close(own);
}

static void *read_shared_in_thread(void *unused)
{
	read_shared(NULL);
	return NULL;
}

static void *open_and_exit(void *unused)
{
	shared = upmc_counter_open(TICKS, NULL);
	tick(33);
	return NULL;
}

TEST_F(pmu, other_threads_get_the_owners_count)
{
	struct worker worker;
	pthread_t thread;

	start_worker(&worker);
	shared = upmc_counter_open(TICKS, NULL);
	ASSERT_NE(NULL, shared);
	tick(77);
	worker.job = read_shared;
	sem_post(&worker.go);
	/* Spinning, so that the page shows a register meanwhile. */
	while (sem_trywait(&worker.done))
		continue;
	EXPECT_EQ(77, seen);

	/* The second thread gets the stack, and so the address, of the first. */
	pthread_create(&thread, NULL, open_and_exit, NULL);
	pthread_join(thread, NULL);
	pthread_create(&thread, NULL, read_shared_in_thread, NULL);
	pthread_join(thread, NULL);
	EXPECT_EQ(33, seen);
}

TEST_F(pmu, a_child_has_no_page_and_does_not_touch_it)
{
	int status;
	long pid;

	self->counter = upmc_counter_open(TICKS, NULL);
	ASSERT_NE(NULL, self->counter);
	/* Not fork(), so that no handler of the C library runs. */
	pid = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
	if (!pid)
		_exit(value_of(self->counter, 0) != -ESTALE);
	ASSERT_EQ(pid, waitpid((pid_t)pid, &status, 0));
	EXPECT_EQ(0, status);
}

TEST_F(pmu, a_group_fits_whole_or_is_refused)
{
	EXPECT_EQ(NULL, open_many("{%s}", 7));
	EXPECT_EQ(EBUSY, errno);
	EXPECT_TRUE(error_has("does not fit in its group"));
	EXPECT_EQ(0, count_perf_mappings());
	self->counter = open_many("{cycles,%s}:k", self->nr - !ON_ARM64);
	ASSERT_NE(NULL, self->counter);
	tick(4);
	EXPECT_EQ(4, value_of(self->counter, self->nr - !ON_ARM64));
	upmc_counter_close(self->counter);
	self->counter = open_many("{%s}:W", 7);
	EXPECT_NE(NULL, self->counter);
}

TEST_F(pmu, a_software_leader_takes_its_group_along)
{
	self->counter = upmc_counter_open("{task-clock," TICKS "}", NULL);
	ASSERT_NE(NULL, self->counter);
	tick(3);
	ASSERT_EQ(0, upmc_counter_stop(self->counter));
	tick(20);
	ASSERT_EQ(0, upmc_counter_start(self->counter));
	tick(100);
	EXPECT_EQ(103, value_of(self->counter, 1));
}

/* Linux does not trust the TSC of an AMD guest that has several CPUs. */
static bool user_mode_has_the_clock(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .type = PERF_TYPE_RAW };
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	struct perf_event_mmap_page *page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
	bool has_clock;

	must(page != MAP_FAILED, "mmap");
	has_clock = page->cap_user_time;
	munmap(page, getpagesize());
	close(fd);
	return has_clock;
}

TEST_F(pmu, multiplexing_is_scaled_by_the_kernels_times)
{
	struct upmc_set *hog = take_the_counters(self->device);
	struct upmc_reading before, after;
	int64_t estimate;

	self->counter = upmc_counter_open(TICKS, NULL);
	ASSERT_NE(NULL, self->counter);
	tick(3000);
	EXPECT_EQ(-ENODATA, value_of(self->counter, 0));
	ASSERT_EQ(1, upmc_counter_read_all(self->counter, &before, 1, sizeof(before)));
	EXPECT_EQ(0, before.flags);
	upmc_set_close(hog);
	usleep(1000);

	tick(1000);
	ASSERT_EQ(1, upmc_counter_read_all(self->counter, &before, 1, sizeof(before)));
	estimate = value_of(self->counter, 0);
	ASSERT_EQ(1, upmc_counter_read_all(self->counter, &after, 1, sizeof(after)));
	EXPECT_EQ(user_mode_has_the_clock(), upmc_counter_reads_register(self->counter, 0));
	EXPECT_EQ(UPMC_STATE_MULTIPLEXED, after.state);
	EXPECT_EQ(1000, after.count);
	EXPECT_GE(1000 * before.enabled_ns / before.running_ns, estimate);
	EXPECT_LE(1000 * after.enabled_ns / after.running_ns, estimate);
	EXPECT_LT(1000, estimate);

	/* What was multiplexed before a reset does not scale what comes after. */
	ASSERT_EQ(0, upmc_counter_reset(self->counter));
	tick(250);
	EXPECT_EQ(250, value_of(self->counter, 0));
}

TEST_F(pmu, rotating_counts_never_fall)
{
	struct upmc_reading all[12];
	int64_t last[12] = {};
	int nr_multiplexed = 0;

	self->counter = open_many("{%s}:kW", 12);
	ASSERT_NE(NULL, self->counter);
	for (int round = 0; round < 300 || nr_multiplexed < 12; round++) {
		tick(round % 7 ? 1 : 300);
		for (unsigned int i = 0; i < 12; i++) {
			int64_t now = value_of(self->counter, i);

			ASSERT_TRUE(now >= last[i] || (now == -ENODATA && !last[i]));
			last[i] = now < 0 ? 0 : now;
		}
		ASSERT_EQ(12, upmc_counter_read_all(self->counter, all, 12, sizeof(*all)));
		nr_multiplexed = 0;
		for (unsigned int i = 0; i < 12; i++)
			nr_multiplexed += all[i].state == UPMC_STATE_MULTIPLEXED && last[i];
	}
}

TEST_F(pmu, eviction_is_an_error_for_good)
{
	struct upmc_reading reading;
	struct upmc_set *hog;

	self->counter = upmc_counter_open("r0:kD", NULL);
	ASSERT_NE(NULL, self->counter);
	tick(9);
	EXPECT_EQ(9, value_of(self->counter, 0));
	hog = take_the_counters(self->device);
	EXPECT_EQ(-EBUSY, value_of(self->counter, 0));
	EXPECT_EQ(NULL, upmc_counter_open("r0:kD", NULL));
	EXPECT_TRUE(error_has("found no free counter"));
	upmc_set_close(hog);

	EXPECT_EQ(-EBUSY, upmc_counter_start(self->counter));
	EXPECT_EQ(-EBUSY, upmc_counter_reset(self->counter));
	ASSERT_EQ(1, upmc_counter_read_all(self->counter, &reading, 1, sizeof(reading)));
	EXPECT_EQ(UPMC_STATE_EVICTED, reading.state);
	EXPECT_EQ(0, reading.flags);
}

TEST_F(pmu, a_ring_refuses_a_period_that_the_driver_would_lengthen)
{
	struct upmc_ring *ring = upmc_ring_open(TICKS, &(struct upmc_ring_opts){
		.size = sizeof(struct upmc_ring_opts), .period = 1 });

	EXPECT_EQ(ON_ARM64, !!ring);
	EXPECT_TRUE(ring || error_has("at least 2"));
	upmc_ring_close(ring);
}

/* The kernel stops and restarts a whole group when it throttles one member. */
TEST_F(pmu, the_sibling_of_a_throttled_event_is_right)
{
	int64_t last = 0, ticks = 0;

	set_max_sample_rate("1000");
	self->counter = open_with("{r0,r0}:k", (struct upmc_opts){ .period = 2 });
	ASSERT_NE(NULL, self->counter);
	for (int round = 0; round < 200; round++) {
		int64_t now;

		tick(50);
		ticks += 50;
		spin(200000);
		now = value_of(self->counter, 1);
		EXPECT_LE(last, now);
		EXPECT_GE(ticks, now);
		last = now;
	}
	set_max_sample_rate("100000");
}

TEST_F(pmu, the_hardware_stops_after_n_events)
{
	self->counter = open_with("{r0,r0}:k", (struct upmc_opts){
		.flags = UPMC_COUNTER_STOPPED, .period = 1 << 20 });
	ASSERT_NE(NULL, self->counter);
	for (int64_t period = 100; period <= 300; period += 100) {
		ASSERT_EQ(0, upmc_counter_reset(self->counter) ||
			  upmc_counter_set_period(self->counter, 0, period) ||
			  upmc_counter_refresh(self->counter, 0, 2));
		tick(2000);
		EXPECT_EQ(2 * period, value_of(self->counter, 0));
		EXPECT_EQ(2 * period, value_of(self->counter, 1));
	}
}

TEST_HARNESS_MAIN
