// SPDX-License-Identifier: GPL-2.0-only
/* Instructions in known numbers: under --icount, and on a build machine that has a PMU. */
#include "harness.h"
#include "self.h"

#define LOOPS 1000000
/* Our own, around the loop. Real CPUs also count one for each interrupt. */
#define SLACK 5000

FIXTURE(hardware) {
	struct upmc_counter *counter;
};

FIXTURE_SETUP(hardware)
{
	if (why_no_perf())
		SKIP(return, "%s", why_no_perf());
	/* Only in our own guests. */
	if (!access("/dev/pmc-fixture", F_OK))
		allow_register_reads(true);
	self->counter = upmc_counter_open("instructions", NULL);
	if (!self->counter && errno == EOPNOTSUPP)
		SKIP(return, "%s", upmc_error());
	ASSERT_NE(NULL, self->counter) TH_LOG("%s", upmc_error());
	spin(LOOPS);
	if (value_of(self->counter, 0) == -ENODATA)
		SKIP(return, "%s", upmc_error());
}

FIXTURE_TEARDOWN(hardware)
{
	upmc_counter_close(self->counter);
	if (!access("/dev/pmc-fixture", F_OK))
		allow_register_reads(!ON_ARM64);
}

/* The least of several, for a hypervisor may add its own. */
static int64_t cost_of_loop(struct upmc_counter *counter)
{
	int64_t least = INT64_MAX;

	for (int i = 0; i < 10; i++) {
		int64_t before = value_of(counter, 0), cost;

		spin(LOOPS);
		cost = value_of(counter, 0) - before;
		least = cost < least ? cost : least;
	}
	return least;
}

TEST_F(hardware, a_loop_reads_its_length)
{
	int64_t cost = cost_of_loop(self->counter);

	TH_LOG("%s", upmc_counter_reads_register(self->counter, 0) ? "by register" : upmc_error());
	EXPECT_LE(2 * LOOPS, cost);
	EXPECT_GE(2 * LOOPS + SLACK, cost);
}

/* A sleep makes the kernel reload the register, and a reset moves the base. */
TEST_F(hardware, the_register_agrees_with_the_kernel)
{
	if (!upmc_counter_reads_register(self->counter, 0))
		SKIP(return, "%s", upmc_error());
	for (int i = 0; i < 300; i++) {
		int64_t before = value_of(self->counter, 0);
		struct upmc_reading kernels;

		ASSERT_EQ(1, upmc_counter_read_all(self->counter, &kernels, 1, sizeof(kernels)));
		if (kernels.state == UPMC_STATE_MULTIPLEXED)
			SKIP(return, "others are using the PMU");
		ASSERT_LT(before, (int64_t)kernels.count);
		ASSERT_LT((int64_t)kernels.count, value_of(self->counter, 0));
		if (i % 3 == 1)
			usleep(100);
		if (i % 50 == 2)
			ASSERT_EQ(0, upmc_counter_reset(self->counter));
	}
}

TEST_HARNESS_MAIN
