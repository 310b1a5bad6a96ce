// SPDX-License-Identifier: GPL-2.0-only
/* Instruction and cycle counts, which are exact under --icount. */
#include <time.h>

#include "harness.h"
#include "helpers.h"

static int64_t spin(int set, unsigned int index, enum fx_context context, uint64_t instructions)
{
	struct fx_call call = fx(set, (struct fx_call){ .op = FX_SPIN, .index = index,
							.context = context,
							.amount = instructions / 2 });

	must(!call.result, "kpmc_read");
	return (int64_t)call.value;
}

TEST(a_loop_reads_its_length)
{
	int on_cpu = fx_open((struct fx_call){ .list = "instructions,cycles,instructions:u" });
	int on_task = fx_open((struct fx_call){ .list = "instructions", .tid = getpid() });

	for (int probed = 0; probed < 2; probed++) {
		enum fx_context context = probed ? FX_IN_KRETPROBE : FX_IN_TASK;

		/* lockdep learns of the probe's locks on their first use. */
		if (probed)
			spin(on_cpu, 0, context, 0);
		EXPECT_EQ(2000, spin(on_cpu, 0, context, 2000) - spin(on_cpu, 0, context, 0));
		EXPECT_EQ(2000, spin(on_cpu, 1, context, 2000) - spin(on_cpu, 1, context, 0));
		EXPECT_EQ(0, spin(on_cpu, 2, context, 2000));
		EXPECT_EQ(2000, spin(on_task, 0, context, 2000) - spin(on_task, 0, context, 0));
	}
}

TEST(the_first_read_costs_no_more)
{
	int set = fx_open((struct fx_call){ .list = "instructions" });
	int64_t first = spin(set, 0, FX_IN_TASK, 0);

	EXPECT_EQ(first, spin(set, 0, FX_IN_TASK, 0));
}

#ifdef __aarch64__
static int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* A cycle is a nanosecond, and the emulator skips the time that it would idle. */
TEST(cycles_keep_time_across_real_wraps)
{
	int set = fx_open((struct fx_call){ .list = "cycles,cycles" });

	for (unsigned int index = 0; index < 2; index++) {
		struct fx_call read = { .op = FX_READ, .index = index };
		int64_t outer = now_ns();
		uint64_t start = fx(set, read).value, cycles;
		int64_t inner = now_ns();

		sleep(10);
		inner = now_ns() - inner;
		cycles = fx(set, read).value - start;
		outer = now_ns() - outer;
		EXPECT_LT(2 * BIT(32), cycles);
		/* The driver stops the PMU for a moment at each overflow. */
		EXPECT_LE(inner - 100000, cycles);
		EXPECT_GE(outer, cycles);
	}
}
#endif

TEST_HARNESS_MAIN
