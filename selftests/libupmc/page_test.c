// SPDX-License-Identifier: GPL-2.0-only
/*
 * The register path, on any machine. A counter is given a page of our own. With no
 * hardware event open its register read traps, and a signal handler plays the PMU.
 */
#include <signal.h>
#include <ucontext.h>

#include "counter/page.h"
#include "counter/read.h"
#include "harness.h"
#include "self.h"

#ifdef __aarch64__
#define WIDTH		32
#define NR_REGISTERS	33
#else
#define WIDTH		48
#define NR_REGISTERS	8
#endif
#define RANGE		(1ULL << WIDTH)

static struct perf_event_mmap_page page;
static volatile uint64_t register_value;
static volatile unsigned int last_register, nr_reads, nr_interruptions;

static void play_pmu(int signal, siginfo_t *info, void *context)
{
	mcontext_t *cpu = &((ucontext_t *)context)->uc_mcontext;
#ifdef __aarch64__
	uint32_t mrs = *(uint32_t *)cpu->pc;	/* NOLINT(performance-no-int-to-ptr) */
	uint32_t crn = mrs >> 12 & 15, crm = mrs >> 8 & 15, op2 = mrs >> 5 & 7;

	must(mrs >> 16 == 0xd53b, "it is no mrs");
	last_register = crn == 14 ? (crm - 8) * 8 + op2 : crm == 13 ? 31 : 32;
	cpu->regs[mrs & 31] = register_value;
	cpu->pc += 4;
#else
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	must(!memcmp((void *)cpu->gregs[REG_RIP], "\x0f\x33", 2), "it is no rdpmc");
	last_register = (uint32_t)cpu->gregs[REG_RCX];
	cpu->gregs[REG_RAX] = (uint32_t)register_value;
	cpu->gregs[REG_RDX] = (greg_t)(register_value >> 32);
	cpu->gregs[REG_RIP] += 2;
#endif
	nr_reads++;
	/* As the kernel does when it reloads the register: the count stays. */
	if (nr_interruptions) {
		nr_interruptions--;
		register_value -= 1000;
		page.offset += 1000;
		page.lock += 2;
	}
}

FIXTURE(page) {
	struct upmc_counter *counter;
};

FIXTURE_SETUP(page)
{
	const struct sigaction action = { .sa_sigaction = play_pmu, .sa_flags = SA_SIGINFO };

	if (why_no_perf())
		SKIP(return, "%s", why_no_perf());
	if (file_has("/sys/bus/event_source/devices/cpu/rdpmc", "2"))
		SKIP(return, "rdpmc never traps here");
	ASSERT_EQ(0, sigaction(SIGSEGV, &action, NULL) || sigaction(SIGILL, &action, NULL));
	/* Through the kernel it reads 0. */
	self->counter = upmc_counter_open("dummy", NULL);
	ASSERT_NE(NULL, self->counter);
	self->counter->items[0].no_register = NULL;
	page = (struct perf_event_mmap_page){
		.index = 1,
		.cap_user_rdpmc = 1,
		.pmc_width = WIDTH,
		.offset = 5000000,
	};
	ASSERT_TRUE(upmc_use_page(self->counter->slots, &page));
}

FIXTURE_TEARDOWN(page)
{
}

TEST_F(page, each_index_reads_its_register)
{
	for (unsigned int i = 0; i < NR_REGISTERS; i++) {
		page.index = i + 1;
		register_value = i;
		EXPECT_EQ(5000000 + i, value_of(self->counter, 0));
		EXPECT_EQ(i, last_register);
	}
	EXPECT_EQ(NR_REGISTERS, nr_reads);
	EXPECT_EQ(1, upmc_counter_reads_register(self->counter, 0));
}

TEST_F(page, no_jump_where_the_register_wraps)
{
	for (int64_t distance = -3; distance <= 3; distance++) {
		register_value = (uint64_t)distance % RANGE;
		EXPECT_EQ(5000000 + distance, value_of(self->counter, 0));
		/* Bits above the width mean nothing. */
		register_value ^= RANGE << 1;
		EXPECT_EQ(5000000 + distance, value_of(self->counter, 0));
	}
	page.pmc_width = 64;
	ASSERT_TRUE(upmc_use_page(self->counter->slots, &page));
	register_value = RANGE + RANGE / 2;
	EXPECT_EQ(5000000 + RANGE + RANGE / 2, value_of(self->counter, 0));
}

TEST_F(page, an_update_in_the_middle_means_another_read)
{
	page.cap_user_time = 1;
	page.time_enabled = 1;
	page.time_running = 1;
	register_value = 7000;
	nr_interruptions = 3;
	EXPECT_EQ(5007000, value_of(self->counter, 0));
	EXPECT_EQ(4, nr_reads);
}

TEST_F(page, without_leave_no_register_is_touched)
{
	page.cap_user_rdpmc = 0;
	EXPECT_FALSE(upmc_use_page(&(struct upmc_slot){}, &page));
	page.index = 0;
	EXPECT_EQ(0, value_of(self->counter, 0));
	EXPECT_EQ(0, upmc_counter_reads_register(self->counter, 0));
	page.index = 1;
	page.time_enabled = 2;
	EXPECT_EQ(0, value_of(self->counter, 0));
	EXPECT_EQ(0, upmc_counter_reads_register(self->counter, 0));
	EXPECT_TRUE(error_has("clock cannot be read"));
	EXPECT_EQ(0, nr_reads);
}

TEST_F(page, multiplexed_counts_are_scaled_and_never_fall)
{
	/* A clock that stands still, 1,000 ns after the page was written. */
	page.cap_user_time = 1;
	page.time_offset = 1000;
	page.time_enabled = 8000;
	page.time_running = 2000;
	EXPECT_EQ(15000000, value_of(self->counter, 0));
	page.time_offset = 4000;
	EXPECT_EQ(15000000, value_of(self->counter, 0));
	register_value = 3000000;
	EXPECT_EQ(16000000, value_of(self->counter, 0));

	/* Count times time is far beyond 64 bits. */
	page.offset = (1LL << 60) - 3000000;
	EXPECT_EQ(1LL << 61, value_of(self->counter, 0));
}

TEST(the_age_of_a_page)
{
	page = (struct perf_event_mmap_page){ .time_mult = 3U << 30, .time_shift = 31 };
	page.time_offset = -(3ULL << 59);
	EXPECT_EQ(150, upmc_page_age_ns(&page, (1ULL << 60) + 100));

	/* A clock of 56 bits that has wrapped since. */
	page.cap_user_time_short = 1;
	page.time_mask = (1ULL << 56) - 1;
	page.time_cycles = (1ULL << 56) - 10;
	page.time_offset = -(3ULL << 55);
	EXPECT_EQ(30, upmc_page_age_ns(&page, 20));
}

TEST_HARNESS_MAIN
