// SPDX-License-Identifier: GPL-2.0-only
/* The in-kernel sampling API. Needs two CPUs. */
#include "harness.h"
#include "helpers.h"

#define DIRECT		"/sys/module/kpmc/parameters/direct"
#define MAX_RATE	"/proc/sys/kernel/perf_event_max_sample_rate"

FIXTURE(ticks) {
	int set;
};

FIXTURE_VARIANT(ticks) {
	enum source source;
	bool by_driver;
};

FIXTURE_VARIANT_ADD(ticks, tracepoint) { SOURCE_TRACEPOINT };
FIXTURE_VARIANT_ADD(ticks, r0) { SOURCE_R0 };
FIXTURE_VARIANT_ADD(ticks, r0_by_driver) { SOURCE_R0, true };

FIXTURE_SETUP(ticks)
{
	if (variant->source == SOURCE_R0 && !has_pmu())
		SKIP(return, "no PMU");
	write_file(DIRECT, variant->by_driver ? "0" : "1");
	self->set = fx_open_one("", tick_event(variant->source), 0, 0);
	write_file(DIRECT, "1");
	ASSERT_LE(0, self->set);
}

FIXTURE_TEARDOWN(ticks)
{
}

static int sample(int set, enum source source, uint64_t period, uint32_t flags)
{
	return fx(set, (struct fx_call){
		.op = FX_SAMPLE, .event = tick_event(source), .amount = period, .flags = flags
	}).result;
}

static struct fx_call samples(int set)
{
	return fx(set, (struct fx_call){ .op = FX_SAMPLES });
}

static int set_rate(int set, uint64_t rate)
{
	return fx(set, (struct fx_call){ .op = FX_SET_RATE, .amount = rate }).result;
}

TEST_F(ticks, one_sample_a_period_and_reads_succeed_there)
{
	bool has_nmis = !ON_ARM64 || (file_has("/proc/cmdline", "pseudo_nmi=1") &&
				      !file_has("/proc/cmdline", "pseudo_nmi=0"));
	struct fx_call seen;

	ASSERT_EQ(0, sample(self->set, variant->source, 100, 0));
	tick_on(0, 3099);
	tick_on(1, 2000);
	seen = samples(self->set);
	EXPECT_EQ(50, seen.value);
	EXPECT_EQ(100, seen.amount);
	EXPECT_EQ(0, seen.tally.refused);
	/* A tracepoint's events get each tick one after another. */
	EXPECT_EQ(50, variant->source == SOURCE_R0 ? seen.tally.exact :
						     seen.tally.exact + seen.tally.wrong);
	EXPECT_EQ(has_nmis && variant->source == SOURCE_R0, seen.was_nmi);
}

TEST_F(ticks, stopping_a_new_period_and_hotplug)
{
	ASSERT_EQ(0, sample(self->set, variant->source, 100, KPMC_SET_STOPPED));
	tick_on(1, 1000);
	ASSERT_EQ(0, fx_do(self->set, FX_RESUME));
	tick_on(1, 250);
	ASSERT_EQ(0, set_rate(self->set, 30));
	tick_on(1, 29);
	EXPECT_EQ(2, samples(self->set).value);
	tick_on(1, 61);
	EXPECT_EQ(5, samples(self->set).value);

	bind_to_cpu(0);
	set_online(1, false);
	ASSERT_EQ(0, set_rate(self->set, 50));
	set_online(1, true);
	/* A tracepoint comes back through a work item. */
	while (samples(self->set).value == 5)
		tick_on(1, 50);
	ASSERT_EQ(6, samples(self->set).value);
	tick_on(1, 500);
	EXPECT_EQ(16, samples(self->set).value);

	fx_do(self->set, FX_PAUSE);
	tick_on(1, 1000);
	EXPECT_EQ(16, samples(self->set).value);
	EXPECT_EQ(-ERANGE, set_rate(self->set, 0));
}

static int sample_by_name(int set, const char *event, uint64_t period, uint32_t frequency)
{
	struct fx_call call = { .op = FX_SAMPLE, .amount = period, .index = frequency };

	snprintf(call.list, sizeof(call.list), "%s", event);
	return fx(set, call).result;
}

static int open_clock(void)
{
	return fx_open((struct fx_call){ .list = "cpu-clock" });
}

static struct fx_call await_period(int set, uint64_t period)
{
	while (samples(set).amount != period)
		continue;
	return samples(set);
}

TEST(a_clock_by_frequency)
{
	int set = open_clock();

	ASSERT_EQ(0, sample_by_name(set, "cpu-clock", 0, 100));
	await_period(set, 10000000);
	ASSERT_EQ(0, set_rate(set, 50));
	EXPECT_LT(0, await_period(set, 20000000).value);
	EXPECT_EQ(-ERANGE, set_rate(set, KPMC_MAX_FREQUENCY + 1));
}

TEST(throttling_is_reported)
{
	uint64_t rate = read_number(MAX_RATE);
	int set = open_clock();
	struct fx_call seen;
	char text[32];

	set_max_sample_rate("1");
	ASSERT_EQ(0, sample_by_name(set, "cpu-clock", 200000, 0));
	while (samples(set).snapshot_value < 2)
		continue;
	fx_do(set, FX_PAUSE);
	snprintf(text, sizeof(text), "%llu", (unsigned long long)rate);
	set_max_sample_rate(text);
	seen = samples(set);
	EXPECT_EQ(seen.snapshot_value, seen.index);
}

TEST(what_would_lock_the_machine_up_is_refused)
{
	int set = open_clock();

	EXPECT_EQ(-ERANGE, sample_by_name(set, "cycles", 9999, 0));
	EXPECT_EQ(-ERANGE, sample_by_name(set, "instructions:u", 1, 0));
	EXPECT_EQ(-ERANGE, sample_by_name(set, "cpu-clock", 19999, 0));
	EXPECT_EQ(-ERANGE, sample_by_name(set, "cs", 0, KPMC_MAX_FREQUENCY + 1));
	EXPECT_EQ(-ERANGE, sample_by_name(set, "cs", BIT(63), 0));
	EXPECT_EQ(-EINVAL, sample_by_name(set, "cs", 0, 0));
	EXPECT_EQ(-EINVAL, sample_by_name(set, "cs", 1, 1));
	EXPECT_EQ(-EINVAL, sample_by_name(set, "cs,cs", 1, 0));
	EXPECT_EQ(-ENOENT, sample_by_name(set, "cylces", 1, 0));
	EXPECT_EQ(-EOPNOTSUPP, sample_by_name(set, "node-stores", 1000, 0));
	EXPECT_EQ(0, sample_by_name(set, "cs", 1, 0));
}

TEST_HARNESS_MAIN
