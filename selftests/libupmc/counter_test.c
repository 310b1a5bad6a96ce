// SPDX-License-Identifier: GPL-2.0-only
/* Counters on any machine, without privileges: page faults in known numbers. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "harness.h"
#include "self.h"

/* A new thread or process, or ASan, makes some faults of its own. */
#define SLACK 150

FIXTURE(counter) {
	struct upmc_counter *counter;
	struct worker worker;
};

FIXTURE_SETUP(counter)
{
	if (why_no_perf())
		SKIP(return, "%s", why_no_perf());
	start_worker(&self->worker);
	have_worker_fault(&self->worker, 1);
}

FIXTURE_TEARDOWN(counter)
{
	upmc_counter_close(self->counter);
}

static bool is_about(int64_t made, int64_t counted)
{
	if (counted >= made && counted <= made + SLACK)
		return true;
	fprintf(stderr, "# made %lld, and counted %lld\n", (long long)made, (long long)counted);
	return false;
}

TEST_F(counter, peeking_does_not_stop_it)
{
	uint64_t before = faults_so_far();
	int64_t last = 0;

	self->counter = upmc_counter_open("page-faults", NULL);
	ASSERT_NE(NULL, self->counter) TH_LOG("%s", upmc_error());
	for (int64_t nr = 100; nr <= 500; nr += 100) {
		int64_t now;

		fault((size_t)nr);
		have_worker_fault(&self->worker, 1000);
		now = value_of(self->counter, 0);
		EXPECT_LE(nr, now - last);
		last = now;
	}
	EXPECT_GE((int64_t)(faults_so_far() - before), last);
	EXPECT_EQ(0, upmc_counter_reads_register(self->counter, 0));
	EXPECT_TRUE(error_has("'page-faults' is read with read(2): no register"));
}

TEST_F(counter, user_mode_unless_told)
{
	size_t size = 500 * (size_t)getpagesize();
	char *pages = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	self->counter = upmc_counter_open("faults", NULL);
	ASSERT_NE(NULL, self->counter);
	madvise(pages, size, MADV_NOHUGEPAGE);
	ASSERT_EQ(size, syscall(SYS_getrandom, pages, size, 0));
	EXPECT_TRUE(is_about(0, value_of(self->counter, 0)));
}

TEST_F(counter, a_group_starts_stops_and_resets_as_one)
{
	struct { struct upmc_reading reading; uint64_t newer; } all[4];
	struct upmc_reading *first = &all[0].reading;
	int64_t stopped_at;

	self->counter = open_with("{faults,minor-faults,task-clock},faults", (struct upmc_opts){
		.flags = UPMC_COUNTER_STOPPED, .tid = self->worker.tid });
	ASSERT_NE(NULL, self->counter) TH_LOG("%s", upmc_error());
	EXPECT_EQ(4, upmc_counter_nr_events(self->counter));
	EXPECT_STREQ("task-clock", upmc_counter_event_name(self->counter, 2));
	have_worker_fault(&self->worker, 1000);
	EXPECT_EQ(0, value_of(self->counter, 1));

	ASSERT_EQ(0, upmc_counter_start(self->counter));
	have_worker_fault(&self->worker, 300);
	fault(1000);
	ASSERT_EQ(0, upmc_counter_stop(self->counter));
	stopped_at = value_of(self->counter, 0);
	EXPECT_TRUE(is_about(300, stopped_at));
	have_worker_fault(&self->worker, 1000);

	memset(all, 0xff, sizeof(all));
	ASSERT_EQ(4, upmc_counter_read_all(self->counter, first, 4, sizeof(*all)));
	for (int i = 0; i < 4; i++) {
		EXPECT_EQ(UPMC_READING_COUNTED, all[i].reading.flags);
		EXPECT_EQ(UPMC_STATE_STOPPED, all[i].reading.state);
		EXPECT_EQ(0, all[i].newer);
		EXPECT_TRUE(i == 2 ? all[i].reading.count > 1000 :
				     all[i].reading.count == stopped_at);
		EXPECT_TRUE(i == 3 || all[i].reading.running_ns == first->running_ns);
	}

	ASSERT_EQ(0, upmc_counter_reset(self->counter));
	EXPECT_EQ(0, value_of(self->counter, 2));
	ASSERT_EQ(0, upmc_counter_start(self->counter));
	have_worker_fault(&self->worker, 700);
	end_worker(&self->worker);
	EXPECT_TRUE(is_about(700, value_of(self->counter, 1)));
}

static volatile bool is_done;

static void *fault_until_done(void *tid)
{
	__atomic_store_n((pid_t *)tid, gettid(), __ATOMIC_RELEASE);
	while (!is_done)
		fault(50);
	return NULL;
}

/* Twins can differ by the one fault that is between them. */
TEST_F(counter, a_group_is_read_and_reset_at_one_instant)
{
	struct upmc_reading all[2];
	uint64_t total = 0;
	pthread_t thread;
	pid_t tid = 0;

	ASSERT_EQ(0, pthread_create(&thread, NULL, fault_until_done, &tid));
	while (!__atomic_load_n(&tid, __ATOMIC_ACQUIRE))
		usleep(1000);
	self->counter = open_with("{faults,faults}", (struct upmc_opts){ .tid = tid });
	ASSERT_NE(NULL, self->counter);
	while (total < 3000) {
		ASSERT_EQ(0, upmc_counter_reset(self->counter));
		usleep(100);
		ASSERT_EQ(2, upmc_counter_read_all(self->counter, all, 2, sizeof(*all)));
		EXPECT_EQ(all[0].enabled_ns, all[1].enabled_ns);
		total += all[0].count;
	}
	ASSERT_EQ(0, upmc_counter_stop(self->counter) || upmc_counter_reset(self->counter));
	for (int i = 0; i < 50; i++) {
		ASSERT_EQ(0, upmc_counter_start(self->counter));
		usleep(100);
		ASSERT_EQ(0, upmc_counter_stop(self->counter));
	}
	ASSERT_EQ(2, upmc_counter_read_all(self->counter, all, 2, sizeof(*all)));
	EXPECT_GE(50, llabs((long long)(all[0].count - all[1].count)));
	is_done = true;
	pthread_join(thread, NULL);
}

static void fault_2000(void)
{
	fault(2000);
}

TEST_F(counter, inheriting)
{
	self->counter = open_with("{faults,task-clock}",
				  (struct upmc_opts){ .flags = UPMC_COUNTER_INHERIT });
	ASSERT_NE(NULL, self->counter);
	run_child(hold_child(fault_2000));
	EXPECT_LE(2000, value_of(self->counter, 0));
	/* The kernel's own reset would keep the child's. */
	ASSERT_EQ(0, upmc_counter_reset(self->counter));
	EXPECT_TRUE(is_about(0, value_of(self->counter, 0)));
}

TEST_F(counter, own_attributes)
{
	struct { struct perf_event_attr attr; uint64_t newer; } attrs[2] = {};

	for (int i = 0; i < 2; i++) {
		attrs[i].attr.type = PERF_TYPE_SOFTWARE;
		attrs[i].attr.config = i ? PERF_COUNT_SW_PAGE_FAULTS :
					   PERF_COUNT_SW_PAGE_FAULTS_MAJ;
		attrs[i].attr.exclude_kernel = 1;
		attrs[i].attr.disabled = 1;
		attrs[i].attr.read_format = PERF_FORMAT_ID;
	}
	self->counter = upmc_counter_open_attrs(&attrs[0].attr, 2, sizeof(*attrs), NULL);
	ASSERT_NE(NULL, self->counter) TH_LOG("%s", upmc_error());
	fault(1000);
	ASSERT_EQ(0, upmc_counter_start(self->counter));
	fault(400);
	EXPECT_TRUE(is_about(0, value_of(self->counter, 0)));
	EXPECT_TRUE(is_about(400, value_of(self->counter, 1)));
	EXPECT_STREQ("1/config=0x2/", upmc_counter_event_name(self->counter, 1));

	attrs[1].newer = 1;
	EXPECT_EQ(NULL, upmc_counter_open_attrs(&attrs[0].attr, 2, sizeof(*attrs), NULL));
	EXPECT_EQ(E2BIG, errno);
}

static struct {
	struct upmc_counter *counter;
	volatile int nr, code, index;
	volatile pid_t tid;
} signals;

static void note_signal(int signal, siginfo_t *info, void *context)
{
	signals.nr++;
	signals.code = info->si_code;
	signals.tid = gettid();
	signals.index = upmc_counter_find_fd(signals.counter, info->si_fd);
}

static int catch_overflows(struct upmc_counter *counter, unsigned int index, pid_t tid)
{
	const struct sigaction action = { .sa_sigaction = note_signal, .sa_flags = SA_SIGINFO };

	signals.counter = counter;
	return sigaction(SIGRTMIN, &action, NULL) ||
	       upmc_counter_set_signal(counter, index, SIGRTMIN, tid);
}

TEST_F(counter, stop_after_n_events)
{
	self->counter = open_with("{faults,minor-faults}", (struct upmc_opts){
		.flags = UPMC_COUNTER_STOPPED, .period = 100 });
	ASSERT_NE(NULL, self->counter);
	ASSERT_EQ(0, catch_overflows(self->counter, 0, self->worker.tid));
	ASSERT_EQ(0, upmc_counter_refresh(self->counter, 0, 3));
	fault(1000);
	EXPECT_EQ(300, value_of(self->counter, 0));
	EXPECT_GE(1, llabs(300 - value_of(self->counter, 1)));
	have_worker_fault(&self->worker, 1);
	EXPECT_EQ(3, signals.nr);
	EXPECT_EQ(POLL_HUP, signals.code);
	EXPECT_EQ(self->worker.tid, signals.tid);

	ASSERT_EQ(0, upmc_counter_set_period(self->counter, 0, 57));
	fault(100);
	ASSERT_EQ(0, upmc_counter_set_signal(self->counter, 0, 0, 0));
	ASSERT_EQ(0, upmc_counter_refresh(self->counter, 0, 1));
	fault(1000);
	have_worker_fault(&self->worker, 1);
	EXPECT_EQ(357, value_of(self->counter, 0));
	EXPECT_EQ(3, signals.nr);
}

TEST_F(counter, a_new_period_while_running)
{
	self->counter = upmc_counter_open("task-clock,faults/period=1000000/", NULL);
	ASSERT_NE(NULL, self->counter);
	ASSERT_EQ(0, catch_overflows(self->counter, 1, 0));
	ASSERT_EQ(0, upmc_counter_set_period(self->counter, 1, 1000));
	fault(500);
	EXPECT_EQ(0, signals.nr);
	fault(2000);
	EXPECT_EQ(2, signals.nr);
	EXPECT_EQ(POLL_IN, signals.code);
	EXPECT_EQ(1, signals.index);
	EXPECT_EQ(-ENOENT, upmc_counter_find_fd(self->counter, 0));
}

/* The library's call ends up here. */
int uname(struct utsname *name)
{
	*name = (struct utsname){ .release = "6.17.2-1-generic" };
	return 0;
}

/* It never overflows, for this machine's kernel may be one of those. */
TEST_F(counter, no_refresh_of_a_clock_where_that_hangs)
{
	self->counter = open_with("cpu-clock", (struct upmc_opts){ .period = 1ULL << 60 });
	ASSERT_NE(NULL, self->counter);
	EXPECT_EQ(-EOPNOTSUPP, upmc_counter_refresh(self->counter, 0, 1));
	EXPECT_TRUE(error_has("can hang Linux 6.16 and 6.17"));
}

static struct upmc_counter *parents;

static void use_parents_counter(void)
{
	struct upmc_reading reading;

	must(value_of(parents, 0) == -ESTALE && error_has("before fork()"), "read");
	must(upmc_counter_read_all(parents, &reading, 1, sizeof(reading)) == -ESTALE, "read_all");
	must(upmc_counter_stop(parents) == -ESTALE, "stop");
	must(upmc_counter_reset(parents) == -ESTALE, "reset");
	upmc_counter_close(parents);
}

TEST_F(counter, a_child_gets_errors_and_spoils_nothing)
{
	int64_t before;

	parents = upmc_counter_open("faults", NULL);
	ASSERT_NE(NULL, parents);
	run_child(hold_child(use_parents_counter));
	before = value_of(parents, 0);
	fault(300);
	EXPECT_TRUE(is_about(300, value_of(parents, 0) - before));
}

static bool is_refused(const char *events, struct upmc_opts opts, int err, const char *words)
{
	struct upmc_counter *counter = open_with(events, opts);
	bool as_expected = !counter && errno == err && error_has(words);

	upmc_counter_close(counter);
	return as_expected;
}

TEST_F(counter, bad_opens_leave_nothing)
{
	struct { struct upmc_opts opts; uint64_t newer; } larger = { .opts.size = sizeof(larger) };
	const struct rlimit few = { 20, 20 };
	int inherited, nr_fds = count_fds(&inherited), now_inherited;
	char list[1024] = "{", *end = list + 1;

	EXPECT_TRUE(is_refused("faults,flauts", (struct upmc_opts){}, ENOENT, "mean faults"));
	EXPECT_TRUE(is_refused("faults,999/config=1/", (struct upmc_opts){}, EOPNOTSUPP,
			       "not supported"));
	EXPECT_TRUE(is_refused("faults", (struct upmc_opts){ .flags = 1 << 9 }, EINVAL, "0x200"));
	EXPECT_TRUE(is_refused("faults", (struct upmc_opts){ .tid = -1 }, EINVAL, "-1 is not"));
	EXPECT_TRUE(is_refused("faults", (struct upmc_opts){ .tid = 1 << 30 }, ESRCH, "no thread"));
	EXPECT_TRUE(is_refused("faults", (struct upmc_opts){ .period = BIT(63) }, EINVAL, "2^63"));
	EXPECT_EQ(NULL, upmc_counter_open("faults", &(struct upmc_opts){}));
	EXPECT_TRUE(error_has("set size"));
	for (int i = 0; i < 65; i++)
		end = stpcpy(end, i < 64 ? "faults," : "faults}");
	EXPECT_TRUE(is_refused(list, (struct upmc_opts){}, E2BIG, "at most 64"));

	self->counter = upmc_counter_open("faults,{faults,faults}", &larger.opts);
	EXPECT_EQ(nr_fds + 3, count_fds(&now_inherited));
	EXPECT_EQ(inherited, now_inherited);
	upmc_counter_close(self->counter);
	larger.newer = 1;
	self->counter = upmc_counter_open("faults", &larger.opts);
	EXPECT_EQ(E2BIG, errno);

	EXPECT_FALSE(has_leaks());
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &few));
	end[-1] = '\0';
	EXPECT_TRUE(is_refused(list + 1, (struct upmc_opts){}, EMFILE, "ulimit -n"));
	EXPECT_EQ(nr_fds, count_fds(&now_inherited));
}

TEST_F(counter, bad_calls)
{
	struct upmc_reading reading;

	self->counter = upmc_counter_open("{faults,faults/period=9/}", NULL);
	ASSERT_NE(NULL, self->counter);
	EXPECT_EQ(-EINVAL, value_of(self->counter, 2));
	EXPECT_EQ(NULL, upmc_counter_event_name(self->counter, 2));
	EXPECT_EQ(-EMSGSIZE, upmc_counter_read_all(self->counter, &reading, 1, sizeof(reading)));
	EXPECT_EQ(-EINVAL, upmc_counter_read_all(self->counter, &reading, 2, 8));
	EXPECT_EQ(-EINVAL, upmc_counter_set_period(self->counter, 0, 5));
	EXPECT_TRUE(error_has("open it with a period"));
	EXPECT_EQ(-EINVAL, upmc_counter_set_period(self->counter, 1, 0));
	EXPECT_EQ(-EINVAL, upmc_counter_refresh(self->counter, 1, 1));
	EXPECT_TRUE(error_has("put it first"));
	EXPECT_EQ(-EINVAL, upmc_counter_set_signal(self->counter, 1, 999, 0));
	EXPECT_EQ(-ESRCH, upmc_counter_set_signal(self->counter, 1, SIGIO, 1 << 30));
}

TEST_HARNESS_MAIN
