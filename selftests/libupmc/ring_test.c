// SPDX-License-Identifier: GPL-2.0-only
/* Rings on any machine, without privileges: page faults in known numbers. */
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <time.h>

#include "harness.h"
#include "self.h"

struct seen {
	uint64_t by_type[UPMC_RECORD_UNTHROTTLE + 1];
	uint64_t ours;		/* samples in fault() */
	uint64_t lost, events;
	struct upmc_record last[UPMC_RECORD_UNTHROTTLE + 1];
	char name[256];
};

FIXTURE(ring) {
	struct upmc_ring *ring;
	struct seen seen;
};

FIXTURE_SETUP(ring)
{
	if (why_no_perf())
		SKIP(return, "%s", why_no_perf());
	memset(self, 0, sizeof(*self));
	fault(1);
}

FIXTURE_TEARDOWN(ring)
{
	upmc_ring_close(self->ring);
}

static void drain(struct upmc_ring *ring, struct seen *seen)
{
	const struct upmc_record *record;
	int found;

	while ((found = upmc_ring_next(ring, &record)) > 0) {
		seen->by_type[record->type]++;
		seen->last[record->type] = *record;
		seen->ours += record->type == UPMC_RECORD_SAMPLE && is_in_fault(record->address);
		seen->lost += record->lost;
		seen->events += record->period;
		if (record->name)
			snprintf(seen->name, sizeof(seen->name), "%s", record->name);
	}
	must(!found, upmc_error());
}

static uint64_t now_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static bool is_readable(struct upmc_ring *ring, int timeout_ms)
{
	return poll(&(struct pollfd){ upmc_ring_fd(ring), POLLIN }, 1, timeout_ms) > 0;
}

/* One page holds some 100 of them, so it wraps often. */
TEST_F(ring, every_sample_across_many_wraps)
{
	const struct upmc_record *last = &self->seen.last[UPMC_RECORD_SAMPLE];
	uint64_t start_ns = now_ns(CLOCK_MONOTONIC);

	self->ring = open_ring("faults", (struct upmc_ring_opts){ .period = 1, .bytes = 1 });
	ASSERT_NE(NULL, self->ring) TH_LOG("%s", upmc_error());
	for (int i = 0; i < 200; i++) {
		drain(self->ring, &self->seen);
		fault(17);
	}
	drain(self->ring, &self->seen);
	EXPECT_EQ(200 * 17, self->seen.ours);
	EXPECT_EQ(0, self->seen.lost);
	EXPECT_EQ(getpid(), last->pid);
	EXPECT_EQ(gettid(), last->tid);
	EXPECT_EQ(0, last->flags);
	EXPECT_LT(start_ns, last->time_ns);
	EXPECT_GT(now_ns(CLOCK_MONOTONIC), last->time_ns);
}

TEST_F(ring, one_sample_a_period)
{
	struct worker worker;

	start_worker(&worker);
	have_worker_fault(&worker, 1);
	self->ring = open_ring("faults", (struct upmc_ring_opts){
		.flags = UPMC_RING_STOPPED | UPMC_RING_CALLCHAIN,
		.tid = worker.tid, .period = 100 });
	ASSERT_NE(NULL, self->ring) TH_LOG("%s", upmc_error());
	have_worker_fault(&worker, 1000);
	ASSERT_EQ(0, upmc_ring_start(self->ring));
	have_worker_fault(&worker, 2020);
	fault(1000);
	ASSERT_EQ(0, upmc_ring_stop(self->ring));
	have_worker_fault(&worker, 1000);
	drain(self->ring, &self->seen);
	EXPECT_EQ(20, self->seen.ours);
	EXPECT_EQ(2000, self->seen.events);
	EXPECT_LE(1, self->seen.last[UPMC_RECORD_SAMPLE].nr_callers);
}

/* The kernel turns a clock's frequency into a period. */
TEST_F(ring, a_thousand_a_second_by_default)
{
	uint64_t limit = read_number("/proc/sys/kernel/perf_event_max_sample_rate");

	self->ring = upmc_ring_open("task-clock", NULL);
	ASSERT_NE(NULL, self->ring) TH_LOG("%s", upmc_error());
	while (self->seen.by_type[UPMC_RECORD_SAMPLE] < 5) {
		spin(1000000);
		drain(self->ring, &self->seen);
	}
	EXPECT_EQ(1000000000 / (limit < 1000 ? limit : 1000),
		  self->seen.last[UPMC_RECORD_SAMPLE].period);
}

TEST_F(ring, samples_and_losses_add_up)
{
	struct upmc_counter *truth;
	struct worker worker;

	start_worker(&worker);
	have_worker_fault(&worker, 1);
	self->ring = open_ring("faults", (struct upmc_ring_opts){
		.tid = worker.tid, .period = 1, .bytes = 5000 });
	truth = open_with("faults", (struct upmc_opts){ .tid = worker.tid });
	ASSERT_TRUE(self->ring && truth);
	/* The kernel tells of the first loss in the second round, and never of the last. */
	for (uint64_t round = 1; round <= 3; round++) {
		have_worker_fault(&worker, 3000);
		drain(self->ring, &self->seen);
		EXPECT_EQ(round, self->seen.by_type[UPMC_RECORD_LOST]);
		EXPECT_EQ(value_of(truth, 0),
			  self->seen.by_type[UPMC_RECORD_SAMPLE] + self->seen.lost);
	}
	EXPECT_LE(3000, self->seen.lost);
}

TEST_F(ring, poll_wakes_for_a_record_and_for_the_end)
{
	struct worker worker;

	start_worker(&worker);
	self->ring = open_ring("faults", (struct upmc_ring_opts){
		.tid = worker.tid, .period = 500 });
	ASSERT_NE(NULL, self->ring);
	EXPECT_TRUE(fcntl(upmc_ring_fd(self->ring), F_GETFL) & O_NONBLOCK);
	for (int round = 0; round < 3; round++) {
		drain(self->ring, &self->seen);
		EXPECT_FALSE(is_readable(self->ring, 0));
		have_worker_fault(&worker, 500);
		EXPECT_TRUE(is_readable(self->ring, 10000));
	}
	EXPECT_EQ(0, upmc_ring_ended(self->ring));
	end_worker(&worker);
	while (!upmc_ring_ended(self->ring)) {
		ASSERT_TRUE(is_readable(self->ring, 10000));
		drain(self->ring, &self->seen);
	}
	EXPECT_EQ(3, self->seen.ours);
	EXPECT_EQ(worker.tid, self->seen.last[UPMC_RECORD_EXIT].tid);
	EXPECT_TRUE(is_readable(self->ring, 0));
}

TEST_F(ring, names_and_mappings)
{
	const struct upmc_record *map = &self->seen.last[UPMC_RECORD_MMAP];
	int fd = open("/proc/self/exe", O_RDONLY | O_CLOEXEC), page = getpagesize();
	void *code;

	self->ring = upmc_ring_open("dummy", NULL);
	ASSERT_NE(NULL, self->ring) TH_LOG("%s", upmc_error());
	prctl(PR_SET_NAME, "a,\"b\"\n\377");
	drain(self->ring, &self->seen);
	EXPECT_STREQ("a,\"b\"\n\377", self->seen.name);
	EXPECT_EQ(0, self->seen.last[UPMC_RECORD_COMM].flags);

	code = mmap(NULL, 2UL * page, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, page);
	drain(self->ring, &self->seen);
	EXPECT_EQ((uintptr_t)code, map->address);
	EXPECT_EQ(2 * page, map->length);
	EXPECT_EQ(page, map->offset);
	EXPECT_NE(NULL, strstr(self->seen.name, "/ring_test"));
}

static void fault_300(void)
{
	fault(300);
}

TEST_F(ring, inheriting_and_the_order_of_records)
{
	const struct upmc_record *record;
	uint64_t last_ns = 0;
	struct child child;
	int stage = 0, nr = 0;

	self->ring = open_ring("faults", (struct upmc_ring_opts){
		.flags = UPMC_RING_INHERIT, .period = 1 });
	ASSERT_NE(NULL, self->ring) TH_LOG("%s", upmc_error());
	child = hold_child(fault_300);
	run_child(child);
	ASSERT_EQ(0, upmc_ring_stop(self->ring));
	while (upmc_ring_next(self->ring, &record) > 0) {
		EXPECT_LE(last_ns, record->time_ns);
		last_ns = record->time_ns;
		if (record->pid != child.pid)
			continue;
		if (record->type == UPMC_RECORD_FORK)
			EXPECT_EQ(getpid(), record->parent_pid);
		stage += record->type == UPMC_RECORD_FORK || record->type == UPMC_RECORD_EXIT;
		nr += stage == 1 && record->type == UPMC_RECORD_SAMPLE &&
		      is_in_fault(record->address);
	}
	EXPECT_EQ(2, stage);
	EXPECT_EQ(300, nr);
}

TEST_F(ring, a_process_is_all_its_threads_and_no_children)
{
	struct worker earlier, later;

	start_worker(&earlier);
	self->ring = open_ring("faults", (struct upmc_ring_opts){ .pid = getpid(), .period = 1 });
	ASSERT_NE(NULL, self->ring) TH_LOG("%s", upmc_error());
	start_worker(&later);
	fault(1);
	have_worker_fault(&earlier, 20);
	have_worker_fault(&later, 500);
	run_child(hold_child(fault_300));
	end_worker(&earlier);
	drain(self->ring, &self->seen);
	EXPECT_EQ(521, self->seen.ours);
	EXPECT_EQ(0, upmc_ring_ended(self->ring));
}

static struct upmc_ring *parents;

static void use_parents_ring(void)
{
	const struct upmc_record *record;

	must(upmc_ring_next(parents, &record) == -ESTALE, "next");
	must(upmc_ring_stop(parents) == -ESTALE && upmc_ring_fd(parents) == -ESTALE, "stop");
	upmc_ring_close(parents);
}

TEST_F(ring, a_child_gets_errors_and_spoils_nothing)
{
	self->ring = open_ring("faults/period=1/", (struct upmc_ring_opts){});
	ASSERT_NE(NULL, self->ring);
	parents = self->ring;
	run_child(hold_child(use_parents_ring));
	fault(10);
	drain(self->ring, &self->seen);
	EXPECT_EQ(10, self->seen.ours);
}

TEST_F(ring, bad_opens_leave_nothing)
{
	static const struct {
		const char *event;
		struct upmc_ring_opts opts;
		int err;
		const char *words;
	} cases[] = {
		{ "faults,cs", {}, EINVAL, "one event: open another for 'cs'" },
		{ "flauts", {}, ENOENT, "did you mean faults" },
		{ "999/config=1/", {}, EOPNOTSUPP, "not supported" },
		{ "faults", { .flags = 1 << 9 }, EINVAL, "unknown flags" },
		{ "faults", { .pid = 1, .tid = 1 }, EINVAL, "choose one" },
		{ "faults", { .flags = UPMC_RING_INHERIT, .cpus = "0" }, EINVAL, "need a process" },
		{ "faults", { .pid = 1 << 30 }, ESRCH, "process 1073741824" },
		{ "faults", { .tid = 1 << 30 }, ESRCH, "no thread" },
		{ "faults", { .cpus = "0-9999" }, ENXIO, "no CPU 9999" },
		{ "faults", { .cpus = "" }, EINVAL, "bad CPU list" },
		{ "faults", { .period = 1, .frequency = 1 }, EINVAL, "not both" },
		{ "faults", { .frequency = 1 << 30 }, EINVAL, "perf_event_max_sample_rate" },
		{ "cpu-clock", { .period = 9999 }, EINVAL, "at least 10000 ns" },
		{ "faults", { .bytes = BIT(40) }, E2BIG, "at most" },
		{ "faults", { .wakeup_bytes = BIT(20) }, EINVAL, "half the buffer" },
	};
	int inherited, nr_fds = count_fds(&inherited), now_inherited;

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		EXPECT_EQ(NULL, open_ring(cases[i].event, cases[i].opts));
		EXPECT_EQ(cases[i].err, errno);
		EXPECT_TRUE(error_has(cases[i].words));
	}
	self->ring = open_ring("faults", (struct upmc_ring_opts){ .pid = getpid() });
	EXPECT_LT(nr_fds, count_fds(&now_inherited));
	EXPECT_EQ(inherited, now_inherited);
	EXPECT_LT(0, count_perf_mappings());
	upmc_ring_close(self->ring);
	self->ring = NULL;
	EXPECT_EQ(nr_fds, count_fds(&now_inherited));
	EXPECT_EQ(0, count_perf_mappings());
	EXPECT_FALSE(has_leaks());
}

TEST_HARNESS_MAIN
