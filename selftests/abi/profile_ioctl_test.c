// SPDX-License-Identifier: GPL-2.0-only
/* The ioctls on profiles, without the library in between. */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <time.h>

#include "harness.h"
#include "profiles.h"

#define BAD_POINTER 8
#define TRACING "/sys/kernel/tracing/"

FIXTURE(device) {
	int fd;
	struct kpmc_event event;
	struct kpmc_target targets[2];
	struct kpmc_ioc_profile_open open;
	struct kpmc_calls calls;
	struct kpmc_cost cost;
	struct kpmc_ioc_profile_read read;
};

FIXTURE_SETUP(device)
{
	self->fd = open("/dev/pmc", O_RDWR);
	ASSERT_LE(0, self->fd);
	self->event = tick_event(SOURCE_FIXTURE_PMU);
	self->targets[0] = fixture_function("work");
	self->open = (struct kpmc_ioc_profile_open){
		.size = sizeof(self->open), .max_active = 4,
		.events = (uintptr_t)&self->event, .nr_events = 1,
		.event_size = sizeof(self->event),
		.targets = (uintptr_t)self->targets, .nr_targets = 1,
		.target_size = sizeof(*self->targets),
	};
	self->read = (struct kpmc_ioc_profile_read){
		.size = sizeof(self->read),
		.calls = (uintptr_t)&self->calls, .calls_size = sizeof(self->calls),
		.costs = (uintptr_t)&self->cost, .nr_costs = 1, .cost_size = sizeof(self->cost),
	};
}

FIXTURE_TEARDOWN(device)
{
}

/* Calls with one field changed. */
#define WITH(request, arg, field, value) ({	\
	typeof(arg) changed = (arg);		\
	changed.field = (value);		\
	call(self->fd, (request), &changed);	\
})
#define OPEN_WITH(field, value) WITH(KPMC_IOC_PROFILE_OPEN, self->open, field, value)
#define READ_WITH(field, value) WITH(KPMC_IOC_PROFILE_READ, self->read, field, value)

TEST_F(device, whole_life)
{
	struct kpmc_bucket buckets[2];
	int other = open("/dev/pmc", O_RDWR);
	uint64_t id;

	ASSERT_EQ(0, call(self->fd, KPMC_IOC_PROFILE_OPEN, &self->open));
	id = self->open.id;
	play("work", 1, 1);
	EXPECT_EQ(-EPERM, control(other, KPMC_IOC_PROFILE_START, id));
	EXPECT_EQ(-ENOENT, control(self->fd, KPMC_IOC_STOP, id));
	EXPECT_EQ(0, control(self->fd, KPMC_IOC_PROFILE_START, id));
	play("work", 2, 20);
	play("work", 1, 100);
	EXPECT_EQ(-EPERM, control(other, KPMC_IOC_PROFILE_STOP, id));
	EXPECT_EQ(0, control(self->fd, KPMC_IOC_PROFILE_STOP, id));
	EXPECT_FALSE(has_probes());
	EXPECT_EQ(-EALREADY, control(self->fd, KPMC_IOC_PROFILE_START, id));
	play("work", 1, 3);

	self->read.id = id;
	self->read.buckets = (uintptr_t)buckets;
	self->read.nr_buckets = 2;
	self->read.bucket_size = sizeof(*buckets);
	EXPECT_EQ(-EMSGSIZE, READ_WITH(nr_buckets, 1));
	EXPECT_EQ(-EMSGSIZE, READ_WITH(nr_costs, 0));
	EXPECT_EQ(-EINVAL, READ_WITH(calls_size, 8));
	EXPECT_EQ(-EINVAL, READ_WITH(reserved, 1));
	EXPECT_EQ(-EFAULT, READ_WITH(buckets, BAD_POINTER));
	EXPECT_EQ(-ERANGE, READ_WITH(row, 1));
	ASSERT_EQ(0, call(other, KPMC_IOC_PROFILE_READ, &self->read));
	EXPECT_EQ(140, self->cost.total);
	EXPECT_EQ(2, self->cost.at_min);
	EXPECT_EQ(2, self->read.nr_buckets);
	EXPECT_TRUE(buckets[0].low == 20 && buckets[0].high == 20 && buckets[0].calls == 2);
	EXPECT_TRUE(buckets[1].low <= 100 && buckets[1].high >= 100 && buckets[1].calls == 1);

	EXPECT_EQ(0, control(self->fd, KPMC_IOC_PROFILE_CLOSE, id));
	EXPECT_EQ(-ENOENT, call(self->fd, KPMC_IOC_PROFILE_READ, &self->read));
}

static uint64_t address_of(const char *name)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	uint64_t address = 0;
	char line[1024], *rest;

	while (file && !address && fgets(line, sizeof(line), file)) {
		uint64_t value = strtoull(line, &rest, 16);

		if (!strncmp(rest + 3, name, strlen(name)) && rest[3 + strlen(name)] == '\t')
			address = value;
	}
	if (file)
		fclose(file);
	return address;
}

/* As when a module has been replaced since the caller read the symbols. */
TEST_F(device, an_address_must_be_that_of_the_name)
{
	uint64_t work = address_of("fxc_work"), other = address_of("fxc_empty");

	ASSERT_TRUE(work && other);
	self->targets[0].address = other;
	EXPECT_EQ(-ENOENT, call(self->fd, KPMC_IOC_PROFILE_OPEN, &self->open));
	self->targets[0].address = work;
	snprintf(self->targets[0].place, sizeof(self->targets[0].place), "pmc_fixture");
	EXPECT_EQ(-ENOENT, call(self->fd, KPMC_IOC_PROFILE_OPEN, &self->open));
	self->targets[0] = fixture_function("work");
	self->targets[0].address = work;
	ASSERT_EQ(0, call(self->fd, KPMC_IOC_PROFILE_OPEN, &self->open));
	EXPECT_EQ(0, control(self->fd, KPMC_IOC_PROFILE_CLOSE, self->open.id));
}

TEST_F(device, only_a_started_profile_persists)
{
	int fd = open("/dev/pmc", O_RDWR);

	/* Two profiles will have the function. */
	self->targets[0].flags &= ~KPMC_TARGET_NO_FALLBACK;
	self->open.flags = KPMC_PROFILE_PERSIST;
	EXPECT_EQ(-EINVAL, call(fd, KPMC_IOC_PROFILE_OPEN, &self->open));
	snprintf(self->open.name, sizeof(self->open.name), "default");
	EXPECT_EQ(-EEXIST, call(fd, KPMC_IOC_PROFILE_OPEN, &self->open));
	snprintf(self->open.name, sizeof(self->open.name), "never-started");
	ASSERT_EQ(0, call(fd, KPMC_IOC_PROFILE_OPEN, &self->open));
	snprintf(self->open.name, sizeof(self->open.name), "started");
	ASSERT_EQ(0, call(fd, KPMC_IOC_PROFILE_OPEN, &self->open));
	ASSERT_EQ(0, control(fd, KPMC_IOC_PROFILE_START, self->open.id));
	close(fd);
	EXPECT_EQ(1, count_profiles(self->fd));
	EXPECT_EQ(0, control(self->fd, KPMC_IOC_PROFILE_CLOSE, self->open.id));
	EXPECT_FALSE(has_probes());
}

/* QEMU counts no misses, but the tool goes by the labels. */
TEST_F(device, tool_derives_miss_rates)
{
	struct kpmc_event events[] = {
		tick_event(SOURCE_TRACEPOINT),
		pmu_event("tracepoint",
			  read_number(TRACING "events/pmc_calls/fxc_begin/id")),
	};
	char *const show[] = { "pmcctl", "show", "rates", "-o", "/tmp/rates", NULL };
	char text[2048] = "";
	pid_t pid;

	snprintf(events[0].label, sizeof(events[0].label), "cache-references");
	snprintf(events[1].label, sizeof(events[1].label), "cache-misses");
	snprintf(self->open.name, sizeof(self->open.name), "rates");
	self->open.events = (uintptr_t)events;
	self->open.nr_events = 2;
	self->targets[0] = fixture_function("span");
	ASSERT_EQ(0, call(self->fd, KPMC_IOC_PROFILE_OPEN, &self->open));
	ASSERT_EQ(0, control(self->fd, KPMC_IOC_PROFILE_START, self->open.id));
	play("span", 2, 1);
	ASSERT_EQ(0, posix_spawnp(&pid, show[0], NULL, NULL, show, NULL));
	ASSERT_EQ(pid, waitpid(pid, NULL, 0));
	ASSERT_LT(0, read(open("/tmp/rates", O_RDONLY), text, sizeof(text) - 1));
	EXPECT_NE(NULL, strstr(text, "cache-miss-rate\nfxc_span           33.33%\n")) {
		TH_LOG("%s", text);
	}
}

TEST_F(device, malformed_opens_leave_nothing)
{
	EXPECT_EQ(-EINVAL, OPEN_WITH(size, offsetof(struct kpmc_ioc_profile_open, above) - 1));
	EXPECT_EQ(-EINVAL, OPEN_WITH(flags, 1U << 31));
	EXPECT_EQ(-EINVAL, OPEN_WITH(reserved, 1));
	EXPECT_EQ(-EINVAL, OPEN_WITH(nr_targets, 0));
	EXPECT_EQ(-EINVAL, OPEN_WITH(nr_events, 0));
	EXPECT_EQ(-EINVAL, OPEN_WITH(target_size, 8));
	EXPECT_EQ(-EINVAL, OPEN_WITH(by, KPMC_BY_CALLER + 1));
	EXPECT_EQ(-EINVAL, OPEN_WITH(max_keys, 1));
	EXPECT_EQ(-E2BIG, OPEN_WITH(nr_targets, KPMC_MAX_TARGETS + 1));
	EXPECT_EQ(-E2BIG, OPEN_WITH(nr_pids, KPMC_MAX_TASKS + 1));
	EXPECT_EQ(-E2BIG, OPEN_WITH(max_active, KPMC_MAX_ACTIVE + 1));
	EXPECT_EQ(-EFAULT, OPEN_WITH(targets, BAD_POINTER));
	EXPECT_EQ(-EFAULT, OPEN_WITH(nr_tids, 1));
	EXPECT_EQ(-ESRCH, OPEN_WITH(workload, INT32_MAX));
	EXPECT_EQ(-ENOENT, OPEN_WITH(cgroup, INT32_MAX));
	self->targets[0].flags = KPMC_TARGET_NO_FALLBACK;
	EXPECT_EQ(-EINVAL, OPEN_WITH(flags, 0));
	self->targets[0].flags = 0;
	self->targets[0].stack_bytes = 8;
	EXPECT_EQ(-EINVAL, OPEN_WITH(flags, 0));
	self->targets[0].flags = KPMC_TARGET_TRAMPOLINE;
	self->targets[0].stack_bytes = 4;
	EXPECT_EQ(-EINVAL, OPEN_WITH(flags, 0));
	self->targets[0] = fixture_function("work");
	self->targets[0].kind = KPMC_TARGET_REGION + 1;
	EXPECT_EQ(-EINVAL, OPEN_WITH(flags, 0));
	self->targets[0] = fixture_function("work");
	memset(self->targets[0].name, 'x', sizeof(self->targets[0].name));
	EXPECT_EQ(-ENAMETOOLONG, OPEN_WITH(flags, 0));
	EXPECT_EQ(0, count_profiles(self->fd));
}

/* The tool refuses these first, but it is the module that must. */
TEST_F(device, unsafe_targets_are_refused_or_skipped)
{
	static const struct {
		struct kpmc_target target;
		int error;
	} cases[] = {
		{ { .name = "kpmc_read", .place = "kpmc" }, -EDEADLK },
		/* Only its address tells that this one is in kpmc. */
		{ { .name = "profiles_show" }, -EDEADLK },
		{ { .name = "perf_event_update_userpage" }, -EDEADLK },
		{ { .name = "notify_die" }, -ENOEXEC },
		{ { .name = "trace_clock_counter" }, -ENOEXEC },
		{ { .name = "no_such_function" }, -ENOENT },
		{ { .name = "nowhere", .address = 4096 }, -ENOENT },
		{ { .kind = KPMC_TARGET_USER, .name = "main", .fd = -1 }, -EBADF },
		{ { .kind = KPMC_TARGET_SPAN, .name = "fxc_begin", .place = "nowhere" }, -ENOENT },
		{ { .kind = KPMC_TARGET_REGION, .name = "nowhere" }, -ENOENT },
	};
	struct kpmc_overhead overhead;
	struct kpmc_ioc_profile_target about = {
		.size = sizeof(about), .index = 1,
		.target = (uintptr_t)self->targets, .target_size = sizeof(*self->targets),
		.overheads = (uintptr_t)&overhead, .nr_overheads = 1,
		.overhead_size = sizeof(overhead),
	};

	self->open.nr_targets = 2;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		self->targets[1] = cases[i].target;
		EXPECT_EQ(cases[i].error, call(self->fd, KPMC_IOC_PROFILE_OPEN, &self->open)) {
			TH_LOG("%s", cases[i].target.name);
		}
		EXPECT_EQ(1, self->open.failed_target);
		EXPECT_FALSE(has_probes());
	}

	self->targets[1] = cases[0].target;
	self->targets[1].flags = KPMC_TARGET_OPTIONAL;
	ASSERT_EQ(0, call(self->fd, KPMC_IOC_PROFILE_OPEN, &self->open));
	about.id = self->open.id;
	ASSERT_EQ(0, call(self->fd, KPMC_IOC_PROFILE_TARGET, &about));
	EXPECT_EQ(-EDEADLK, self->targets[0].error);
	EXPECT_EQ(-ERANGE, WITH(KPMC_IOC_PROFILE_TARGET, about, index, 2));
}

static void kill_self_in(long ns)
{
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL };
	struct itimerspec when = { .it_value.tv_nsec = ns };
	timer_t timer;

	must(!timer_create(CLOCK_MONOTONIC, &event, &timer), "timer_create");
	must(!timer_settime(timer, 0, &when, NULL), "timer_settime");
}

static uint8_t first_byte(const void *function)
{
	return *(const volatile uint8_t *)function;
}

/* @die_in probes lost(), and is killed that many nanoseconds after it begins to let go. */
static void expect_no_breakpoint_left(struct __test_metadata *_metadata, void (*die_in)(long ns))
{
	uint8_t original = first_byte(lost);

	/* One of these falls between entering the ioctl and its work on this process. */
	for (long ns = 250000; ns < 100000000; ns *= 4) {
		pid_t owner = fork();
		int status;

		if (!owner) {
			die_in(ns);
			pause();
		}
		ASSERT_EQ(owner, waitpid(owner, &status, 0));
		ASSERT_EQ(SIGKILL, status);
		ASSERT_EQ(original, first_byte(lost));
	}
}

static void die_stopping_a_profile(long ns)
{
	struct kpmc_target target = own_function(lost);
	uint8_t original = first_byte(lost);
	struct upmc_profile *profile =
		profile_targets(&target, 1, "cs", (struct upmc_profile_opts){});

	must(first_byte(lost) != original, "a breakpoint");
	kill_self_in(ns);
	upmc_profile_stop(profile);
}

TEST_F(device, killed_owner_leaves_no_breakpoint)
{
	expect_no_breakpoint_left(_metadata, die_stopping_a_profile);
}

static void die_closing_a_set(long ns)
{
	struct kpmc_event event = {
		.type = PERF_TYPE_TRACEPOINT, .config = read_number(TRACING "events/own/lost/id"),
	};
	struct kpmc_ioc_open set = {
		.size = sizeof(set), .events = (uintptr_t)&event, .nr_events = 1,
		.event_size = sizeof(event),
	};
	uint8_t original = first_byte(lost);
	int fd = open("/dev/pmc", O_RDWR);

	must(!call(fd, KPMC_IOC_OPEN, &set), "opening a set");
	must(first_byte(lost) != original, "a breakpoint");
	kill_self_in(ns);
	control(fd, KPMC_IOC_CLOSE, set.id);
}

TEST_F(device, killed_counter_of_a_uprobe_leaves_no_breakpoint)
{
	char definition[64];

	snprintf(definition, sizeof(definition), "p:own/lost /proc/self/exe:%#llx",
		 own_function(lost).address);
	write_file(TRACING "uprobe_events", definition);
	expect_no_breakpoint_left(_metadata, die_closing_a_set);
	write_file(TRACING "uprobe_events", "-:own/lost");
}

TEST_F(device, too_much_memory_is_refused)
{
	self->open.by = KPMC_BY_PID;
	self->open.max_keys = KPMC_MAX_KEYS;
	write_file("/sys/module/kpmc/parameters/profile_mib", "100");
	EXPECT_EQ(-EDQUOT, call(self->fd, KPMC_IOC_PROFILE_OPEN, &self->open));
	write_file("/sys/module/kpmc/parameters/profile_mib", "1024");
	EXPECT_EQ(100 << 20, self->open.memory_limit);
	EXPECT_LT(100 << 20, self->open.memory);
}

TEST_F(device, without_readings_there_is_no_profile)
{
	/* This PMU is read on one CPU only. */
	bind_to_cpu(0);
	self->event = pmu_event("fixture_shared", FX_SHARED_MASK_ONLY);
	EXPECT_EQ(-ENODATA, call(self->fd, KPMC_IOC_PROFILE_OPEN, &self->open));
}

TEST_HARNESS_MAIN
