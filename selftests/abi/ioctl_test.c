// SPDX-License-Identifier: GPL-2.0-only
/* /dev/pmc, without the library in between. */
#include <fcntl.h>
#include <sys/ioctl.h>

#include "harness.h"
#include "helpers.h"

#define BAD_POINTER 8

static struct kpmc_ioc_read read_arg(uint64_t id, struct kpmc_reading *reading)
{
	return (struct kpmc_ioc_read){
		.size = sizeof(struct kpmc_ioc_read), .id = id, .readings = (uintptr_t)reading,
		.nr_readings = 1, .reading_size = sizeof(*reading), .cpu = KPMC_CPU_TOTAL,
	};
}

static int64_t total(int fd, uint64_t id)
{
	struct kpmc_reading reading = {};
	struct kpmc_ioc_read arg = read_arg(id, &reading);
	int err = call(fd, KPMC_IOC_READ, &arg);

	if (err)
		return err;
	return reading.flags & KPMC_READING_COUNTED ? (int64_t)reading.count : -ENODATA;
}

FIXTURE(device) {
	int fd;
	int sets_before;
	struct kpmc_event event;
	struct kpmc_ioc_open open;
};

FIXTURE_SETUP(device)
{
	self->fd = open("/dev/pmc", O_RDWR);
	ASSERT_LE(0, self->fd);
	self->sets_before = count_sets(self->fd);
	self->event = tick_event(SOURCE_FIXTURE_PMU);
	self->open = (struct kpmc_ioc_open){
		.size = sizeof(self->open), .events = (uintptr_t)&self->event, .nr_events = 1,
		.event_size = sizeof(self->event),
	};
}

FIXTURE_TEARDOWN(device)
{
}

/* Opens with one field changed. */
#define OPEN_WITH(field, value) ({				\
	struct kpmc_ioc_open changed = self->open;		\
	changed.field = (value);				\
	call(self->fd, KPMC_IOC_OPEN, &changed);		\
})

TEST_F(device, whole_life)
{
	self->open.flags = KPMC_SET_STOPPED;
	ASSERT_EQ(0, call(self->fd, KPMC_IOC_OPEN, &self->open));
	tick(1);
	EXPECT_EQ(-ENODATA, total(self->fd, self->open.id));
	EXPECT_EQ(0, control(self->fd, KPMC_IOC_START, self->open.id));
	tick(20);
	EXPECT_EQ(20, total(self->fd, self->open.id));
	EXPECT_EQ(0, control(self->fd, KPMC_IOC_RESET, self->open.id));
	tick(300);
	EXPECT_EQ(0, control(self->fd, KPMC_IOC_STOP, self->open.id));
	tick(4000);
	EXPECT_EQ(300, total(self->fd, self->open.id));
	EXPECT_EQ(0, control(self->fd, KPMC_IOC_CLOSE, self->open.id));
	EXPECT_EQ(-ENOENT, total(self->fd, self->open.id));
	EXPECT_EQ(-ENOENT, control(self->fd, KPMC_IOC_CLOSE, self->open.id));
}

TEST_F(device, malformed_opens_leave_nothing)
{
	uint8_t cpus[32] = {};

	EXPECT_EQ(-EINVAL, OPEN_WITH(nr_events, 0));
	EXPECT_EQ(-E2BIG, OPEN_WITH(nr_events, KPMC_MAX_EVENTS + 1));
	EXPECT_EQ(-EINVAL, OPEN_WITH(event_size, sizeof(self->event) - 1));
	EXPECT_EQ(-E2BIG, OPEN_WITH(event_size, UINT32_MAX));
	EXPECT_EQ(-EFAULT, OPEN_WITH(events, BAD_POINTER));
	EXPECT_EQ(-EFAULT, OPEN_WITH(cpus_size, 1));
	EXPECT_EQ(-EINVAL, OPEN_WITH(flags, KPMC_SET_PERSIST));
	EXPECT_EQ(-EINVAL, OPEN_WITH(flags, KPMC_SET_ON_EXEC));
	EXPECT_EQ(-EINVAL, OPEN_WITH(tid, -1));
	EXPECT_EQ(-ESRCH, OPEN_WITH(tid, INT32_MAX));
	EXPECT_EQ(-EINVAL, OPEN_WITH(name[0], '/'));

	self->open.cpus = (uintptr_t)cpus;
	EXPECT_EQ(-EINVAL, OPEN_WITH(cpus_size, sizeof(cpus)));
	EXPECT_EQ(-E2BIG, OPEN_WITH(cpus_size, UINT32_MAX));
	cpus[0] = 1;
	cpus[20] = 2;
	self->open.cpus_size = sizeof(cpus);
	EXPECT_EQ(-ENXIO, call(self->fd, KPMC_IOC_OPEN, &self->open));
	EXPECT_EQ(161, self->open.failed_cpu);
	self->open.cpus_size = 0;

	self->event.flags = 1U << 31;
	EXPECT_EQ(-EINVAL, call(self->fd, KPMC_IOC_OPEN, &self->open));
	EXPECT_EQ(0, self->open.failed_event);
	self->event.flags = 0;
	snprintf(self->event.label, sizeof(self->event.label), "two words");
	EXPECT_EQ(-EINVAL, call(self->fd, KPMC_IOC_OPEN, &self->open));
	memset(self->event.label, 'x', sizeof(self->event.label));
	EXPECT_EQ(-ENAMETOOLONG, call(self->fd, KPMC_IOC_OPEN, &self->open));
	self->event.label[1] = '\0';
	memset(self->open.name, 'x', sizeof(self->open.name));
	EXPECT_EQ(-ENAMETOOLONG, call(self->fd, KPMC_IOC_OPEN, &self->open));

	EXPECT_EQ(self->sets_before, count_sets(self->fd));
}

TEST_F(device, open_that_cannot_answer_is_undone)
{
	struct kpmc_ioc_open *arg = mmap(NULL, sizeof(*arg), PROT_READ | PROT_WRITE,
					 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	*arg = self->open;
	arg->flags = KPMC_SET_PERSIST;
	arg->name[0] = 'x';
	ASSERT_EQ(0, mprotect(arg, sizeof(*arg), PROT_READ));
	EXPECT_EQ(-EFAULT, call(self->fd, KPMC_IOC_OPEN, arg));
	EXPECT_EQ(self->sets_before, count_sets(self->fd));
}

TEST_F(device, full_pmu_names_the_event_and_cpu)
{
	struct kpmc_event events[FX_PMU_COUNTERS + 1];
	uint8_t cpu_1 = 2;

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		events[i] = self->event;
	self->open.events = (uintptr_t)events;
	self->open.nr_events = ARRAY_SIZE(events);
	self->open.cpus = (uintptr_t)&cpu_1;
	self->open.cpus_size = 1;
	EXPECT_EQ(-EBUSY, call(self->fd, KPMC_IOC_OPEN, &self->open));
	EXPECT_EQ(FX_PMU_COUNTERS, self->open.failed_event);
	EXPECT_EQ(1, self->open.failed_cpu);
}

TEST_F(device, arrays_may_grow_too)
{
	struct {
		struct kpmc_event event;
		uint64_t future;
	} events[2] = { { self->event }, { self->event, 1 } };
	struct {
		struct kpmc_reading reading;
		uint64_t future;
	} readings[2] = { { .future = 1 }, { .future = 1 } };
	struct kpmc_ioc_read read;

	self->open.events = (uintptr_t)events;
	self->open.event_size = sizeof(*events);
	self->open.nr_events = 2;
	EXPECT_EQ(-E2BIG, call(self->fd, KPMC_IOC_OPEN, &self->open));
	events[1].future = 0;
	ASSERT_EQ(0, call(self->fd, KPMC_IOC_OPEN, &self->open));

	tick(9);
	read = read_arg(self->open.id, &readings[0].reading);
	read.reading_size = sizeof(*readings);
	EXPECT_EQ(-EMSGSIZE, call(self->fd, KPMC_IOC_READ, &read));
	read.nr_readings = 2;
	ASSERT_EQ(0, call(self->fd, KPMC_IOC_READ, &read));
	EXPECT_EQ(9, readings[1].reading.count);
	EXPECT_EQ(0, readings[1].future);

	read.cpu = -2;
	EXPECT_EQ(-ENXIO, call(self->fd, KPMC_IOC_READ, &read));
	read.cpu = 0;
	read.readings = BAD_POINTER;
	EXPECT_EQ(-EFAULT, call(self->fd, KPMC_IOC_READ, &read));
	read.reserved = 1;
	EXPECT_EQ(-EINVAL, call(self->fd, KPMC_IOC_READ, &read));
}

TEST_F(device, sets_die_with_their_file_unless_named_to_stay)
{
	int other = open("/dev/pmc", O_RDWR);
	struct kpmc_ioc_open named = self->open;

	named.flags = KPMC_SET_PERSIST;
	named.name[0] = 'n';
	ASSERT_EQ(0, call(other, KPMC_IOC_OPEN, &self->open));
	ASSERT_EQ(0, call(other, KPMC_IOC_OPEN, &named));
	EXPECT_EQ(-EEXIST, OPEN_WITH(name[0], 'n'));
	EXPECT_EQ(-EPERM, control(self->fd, KPMC_IOC_STOP, self->open.id));
	EXPECT_EQ(-EPERM, control(self->fd, KPMC_IOC_CLOSE, self->open.id));

	close(other);
	tick(8);
	EXPECT_EQ(-ENOENT, total(self->fd, self->open.id));
	EXPECT_EQ(8, total(self->fd, named.id));
	EXPECT_EQ(0, control(self->fd, KPMC_IOC_CLOSE, named.id));
}

TEST_F(device, a_modules_set_is_only_for_reading)
{
	struct kpmc_ioc_describe about = {
		.size = sizeof(about), .flags = KPMC_DESCRIBE_BY_NAME, .name = "driver",
	};

	ASSERT_LE(0, fx_open_one("driver", self->event, 0, 0));
	ASSERT_EQ(0, call(self->fd, KPMC_IOC_DESCRIBE, &about));
	EXPECT_EQ(KPMC_OWNER_KERNEL, about.owner);
	tick(1);
	for (unsigned long request = KPMC_IOC_START; request <= KPMC_IOC_CLOSE; request++)
		EXPECT_EQ(-EPERM, control(self->fd, request, about.id));
	tick(20);
	EXPECT_EQ(21, total(self->fd, about.id));
}

static void tick_then_exec(void)
{
	tick(1);
	execl("./workload", "workload", "tick", "20", NULL);
	_exit(1);
}

TEST_F(device, counting_from_exec)
{
	struct child child = hold_child(tick_then_exec);

	self->open.tid = child.pid;
	self->open.flags = KPMC_SET_ON_EXEC;
	ASSERT_EQ(0, call(self->fd, KPMC_IOC_OPEN, &self->open));
	EXPECT_EQ(-ENODATA, total(self->fd, self->open.id));
	run_child(child);
	EXPECT_EQ(20, total(self->fd, self->open.id));
}

TEST_F(device, limit_on_sets)
{
	uint8_t cpu_0 = 1;
	char text[4096];
	int lines = 0;
	FILE *file;

	bind_to_cpu(0);
	self->open.flags = KPMC_SET_STOPPED;
	self->open.cpus = (uintptr_t)&cpu_0;
	self->open.cpus_size = 1;
	for (int i = self->sets_before; i < KPMC_MAX_SETS; i++)
		ASSERT_EQ(0, call(self->fd, KPMC_IOC_OPEN, &self->open));
	EXPECT_EQ(-ENOSPC, call(self->fd, KPMC_IOC_OPEN, &self->open));

	/* Many pages of it, with no line lost or repeated. */
	file = fopen("/sys/kernel/debug/pmc/cpu0", "re");
	ASSERT_NE(NULL, file);
	while (fgets(text, sizeof(text), file))
		lines += !strncmp(text, "cpu0 @", 6);
	fclose(file);
	EXPECT_EQ(KPMC_MAX_SETS - self->sets_before, lines);
}

TEST_HARNESS_MAIN
