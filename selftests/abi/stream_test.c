// SPDX-License-Identifier: GPL-2.0-only
/* Records through /dev/pmc, with ticks for the truth. Needs two CPUs. */
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/kpmc_stream.h>
#include <poll.h>
#include <sys/prctl.h>
#include <time.h>

#include "harness.h"
#include "helpers.h"

struct seen {
	uint64_t samples, lost, last_ns;
	char cpus[16];		/* of the first samples */
	struct kpmc_record last;
};

FIXTURE(stream) {
	int fd;
	struct kpmc_event event;
	struct kpmc_ioc_sampler_open sampler;
	struct seen seen;
};

FIXTURE_SETUP(stream)
{
	self->fd = open("/dev/pmc", O_RDWR | O_CLOEXEC | O_NONBLOCK);
	ASSERT_LE(0, self->fd);
	self->event = tick_event(SOURCE_TRACEPOINT);
	self->sampler = (struct kpmc_ioc_sampler_open){
		.size = sizeof(self->sampler),
		.event = (uintptr_t)&self->event,
		.event_size = sizeof(self->event),
		.period = 1,
	};
}

FIXTURE_TEARDOWN(stream)
{
}

static int open_stream(int fd, uint64_t bytes, uint32_t wakeup_percent)
{
	struct kpmc_ioc_stream_open arg = {
		.size = sizeof(arg), .bytes = bytes, .wakeup_percent = wakeup_percent
	};

	return call(fd, KPMC_IOC_STREAM_OPEN, &arg);
}

static void drain(int fd, struct seen *seen)
{
	uint64_t batch[KPMC_MAX_RECORD / 8];
	ssize_t size;

	while ((size = read(fd, batch, sizeof(batch))) > 0) {
		for (char *at = (char *)batch; at < (char *)batch + size;) {
			const struct kpmc_record *record = (void *)at;

			at += record->size;
			seen->lost += record->type == KPMC_RECORD_LOST ? record->lost : 0;
			if (record->type != KPMC_RECORD_SAMPLE)
				continue;
			must(record->time_ns >= seen->last_ns, "records out of order");
			seen->last_ns = record->time_ns;
			if (seen->samples < sizeof(seen->cpus) - 1)
				seen->cpus[seen->samples] = (char)('0' + record->cpu);
			seen->samples++;
			seen->last = *record;
		}
	}
	must(errno == EAGAIN, "read");
}

static bool is_readable(int fd, int timeout_ms)
{
	return poll(&(struct pollfd){ fd, POLLIN }, 1, timeout_ms) > 0;
}

TEST_F(stream, records_come_whole_and_in_order)
{
	const struct kpmc_record *last = &self->seen.last;
	struct timespec now;

	self->sampler.period = 10;
	prctl(PR_SET_NAME, "odd,\"\n\377");
	ASSERT_EQ(0, open_stream(self->fd, 0, 0));
	ASSERT_EQ(0, call(self->fd, KPMC_IOC_SAMPLER_OPEN, &self->sampler));
	for (int i = 0; i < 6; i++)
		tick_on(i % 2, i % 2 ? 10 : 20);
	clock_gettime(CLOCK_MONOTONIC, &now);
	drain(self->fd, &self->seen);
	EXPECT_STREQ("001001001", self->seen.cpus);
	EXPECT_EQ(self->sampler.id, last->source);
	EXPECT_EQ(getpid(), last->pid);
	EXPECT_EQ(gettid(), last->tid);
	EXPECT_STREQ("odd,\"\n\377", last->comm);
	EXPECT_EQ(10, last->sample.period);
	EXPECT_EQ(1, last->sample.nr_kernel);
	EXPECT_GE(now.tv_sec * 1000000000ULL + now.tv_nsec, last->time_ns);
}

TEST_F(stream, a_stalled_reader_loses_an_exact_number)
{
	struct kpmc_ioc_stream_status status = { .size = sizeof(status) };

	ASSERT_EQ(0, open_stream(self->fd, KPMC_MIN_BUFFER, 0));
	ASSERT_EQ(0, call(self->fd, KPMC_IOC_SAMPLER_OPEN, &self->sampler));
	for (uint64_t round = 1; round <= 3; round++) {
		tick_on(0, 3000);
		tick_on(1, 7);
		drain(self->fd, &self->seen);
		EXPECT_EQ(round * 3007, self->seen.samples + self->seen.lost);
		EXPECT_LT(round * 50, self->seen.samples);
		EXPECT_LT(round * 2000, self->seen.lost);
	}
	ASSERT_EQ(0, call(self->fd, KPMC_IOC_STREAM_STATUS, &status));
	EXPECT_EQ(3 * 3007, status.produced);
	EXPECT_EQ(self->seen.lost, status.lost);
}

static void tick_later(void)
{
	usleep(100000);
	tick(1);
}

TEST_F(stream, poll_and_read_wait_for_a_record)
{
	char batch[KPMC_MAX_RECORD];

	ASSERT_EQ(0, open_stream(self->fd, 0, 0));
	ASSERT_EQ(0, call(self->fd, KPMC_IOC_SAMPLER_OPEN, &self->sampler));
	for (int round = 0; round < 3; round++) {
		struct child child = hold_child(tick_later);

		EXPECT_FALSE(is_readable(self->fd, 0));
		ASSERT_EQ(1, write(child.go, "", 1));
		/* The last time, it is read() that waits. */
		EXPECT_TRUE(round < 2 ? is_readable(self->fd, 20000) :
					!fcntl(self->fd, F_SETFL, 0));
		EXPECT_EQ(sizeof(struct kpmc_record) + 8, read(self->fd, batch, sizeof(batch)));
		waitpid(child.pid, NULL, 0);
	}
}

TEST_F(stream, poll_waits_for_its_mark)
{
	ASSERT_EQ(0, open_stream(self->fd, 80000, 10));
	ASSERT_EQ(0, call(self->fd, KPMC_IOC_SAMPLER_OPEN, &self->sampler));
	tick_on(0, 99);
	EXPECT_FALSE(is_readable(self->fd, 0));
	tick_on(0, 1);
	EXPECT_TRUE(is_readable(self->fd, 0));
}

TEST_F(stream, bad_reads_lose_nothing)
{
	char *nowhere = mmap(NULL, KPMC_MAX_RECORD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char batch[KPMC_MAX_RECORD];

	EXPECT_EQ(-1, read(self->fd, batch, sizeof(batch)));
	EXPECT_EQ(ENOSTR, errno);
	ASSERT_EQ(0, open_stream(self->fd, 0, 0));
	ASSERT_EQ(0, call(self->fd, KPMC_IOC_SAMPLER_OPEN, &self->sampler));
	tick(5);
	EXPECT_EQ(-1, read(self->fd, batch, sizeof(batch) - 1));
	EXPECT_EQ(EMSGSIZE, errno);
	EXPECT_EQ(-1, read(self->fd, nowhere, KPMC_MAX_RECORD));
	EXPECT_EQ(EFAULT, errno);
	keep_capabilities(0);
	EXPECT_EQ(-1, read(self->fd, batch, sizeof(batch)));
	EXPECT_EQ(EPERM, errno);
	keep_capabilities(BIT(CAP_PERFMON));
	drain(self->fd, &self->seen);
	EXPECT_EQ(5, self->seen.samples);
}

TEST_F(stream, a_sampler_is_its_files)
{
	struct kpmc_ioc_sampler_status status = { .size = sizeof(status) };
	int other = open("/dev/pmc", O_RDWR | O_CLOEXEC);

	self->sampler.flags = KPMC_SET_STOPPED;
	self->sampler.tid = gettid();
	ASSERT_EQ(0, open_stream(self->fd, 0, 0));
	ASSERT_EQ(0, call(self->fd, KPMC_IOC_SAMPLER_OPEN, &self->sampler));
	status.id = self->sampler.id;
	tick(1);
	EXPECT_EQ(-ENOENT, control(other, KPMC_IOC_SAMPLER_START, status.id));
	EXPECT_EQ(-ENOENT, control(self->fd, KPMC_IOC_CLOSE, status.id));
	ASSERT_EQ(0, control(self->fd, KPMC_IOC_SAMPLER_START, status.id));
	tick(20);
	run_child(hold_child(tick_later));
	ASSERT_EQ(0, control(self->fd, KPMC_IOC_SAMPLER_STOP, status.id));
	tick(300);
	ASSERT_EQ(0, call(self->fd, KPMC_IOC_SAMPLER_STATUS, &status));
	EXPECT_EQ(20, status.samples);
	ASSERT_EQ(0, control(self->fd, KPMC_IOC_SAMPLER_CLOSE, status.id));
	EXPECT_EQ(-ENOENT, call(self->fd, KPMC_IOC_SAMPLER_STATUS, &status));
	drain(self->fd, &self->seen);
	EXPECT_EQ(20, self->seen.samples);
}

TEST_F(stream, refusals)
{
	EXPECT_EQ(-ENOSTR, call(self->fd, KPMC_IOC_SAMPLER_OPEN, &self->sampler));
	EXPECT_EQ(-ERANGE, open_stream(self->fd, KPMC_MIN_BUFFER - 1, 0));
	EXPECT_EQ(-ERANGE, open_stream(self->fd, KPMC_MAX_BUFFER + 1, 0));
	EXPECT_EQ(-ERANGE, open_stream(self->fd, 0, 51));
	EXPECT_EQ(-EDQUOT, open_stream(self->fd, KPMC_MAX_BUFFER, 0));
	ASSERT_EQ(0, open_stream(self->fd, KPMC_MIN_BUFFER, 0));
	EXPECT_EQ(-EEXIST, open_stream(self->fd, 0, 0));

	self->sampler.flags = KPMC_SET_PERSIST;
	EXPECT_EQ(-EINVAL, call(self->fd, KPMC_IOC_SAMPLER_OPEN, &self->sampler));
	self->sampler.flags = 0;
	self->sampler.tid = 1 << 30;
	EXPECT_EQ(-ESRCH, call(self->fd, KPMC_IOC_SAMPLER_OPEN, &self->sampler));
	self->sampler.tid = 0;
	self->event = (struct kpmc_event){ .type = PERF_TYPE_SOFTWARE };
	EXPECT_EQ(-ERANGE, call(self->fd, KPMC_IOC_SAMPLER_OPEN, &self->sampler));
	EXPECT_EQ(20000, self->sampler.min_period);
	self->sampler.event = 8;
	EXPECT_EQ(-EFAULT, call(self->fd, KPMC_IOC_SAMPLER_OPEN, &self->sampler));
}

TEST_HARNESS_MAIN
