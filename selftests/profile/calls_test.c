// SPDX-License-Identifier: GPL-2.0-only
/* What calls cost, in ticks, against the numbers written in fixture/calls.c. */
#include "harness.h"
#include "profiles.h"

#define DEFAULTS ((struct upmc_profile_opts){})

/* Every entry was measured, and each cost the same. */
#define EXPECT_ALL(row_, nr, ticks) do {			\
	struct row seen = (row_);				\
	EXPECT_EQ((nr), seen.calls.calls);			\
	EXPECT_EQ(0, lost(seen));				\
	EXPECT_EQ((ticks), seen.cost.min);			\
	EXPECT_EQ((ticks), seen.cost.max);			\
	EXPECT_EQ((nr) * (ticks), seen.cost.total);		\
} while (0)

static const struct kpmc_target span = {
	.kind = KPMC_TARGET_SPAN, .name = "pmc_calls:fxc_begin", .place = "pmc_calls:fxc_end",
};

static const struct kpmc_target regions[] = {
	{ .kind = KPMC_TARGET_REGION, .name = "fixture.outer" },
	{ .kind = KPMC_TARGET_REGION, .name = "fixture.inner" },
};

/* The handlers are compiled once for one event and once for several. */
static const char *two_events(void)
{
	static char events[64];

	snprintf(events, sizeof(events), "%s,fixture_cpu/config=0/", tick_name());
	return events;
}

FIXTURE(calls) {
	struct upmc_profile *profile;
};

FIXTURE_SETUP(calls)
{
}

FIXTURE_TEARDOWN(calls)
{
	play("noise", 1, false);
	play("wake_sleepers", 1, 0);
}

TEST_F(calls, self_leaves_out_profiled_callees)
{
	self->profile = profile_functions("family work empty", two_events(), DEFAULTS);
	play("family", 10, 4);
	play("empty", 5, 0);
	EXPECT_ALL(row_of(self->profile, 0), 10, 43);
	EXPECT_EQ(10 * 3, row_of(self->profile, 0).cost.self);
	EXPECT_EQ(10 * 43, row_of(self->profile, 0).cost.raw);
	EXPECT_ALL(row_of(self->profile, 1), 40, 10);
	EXPECT_ALL(row_of(self->profile, 2), 5, 0);
}

TEST_F(calls, exact_among_busy_tasks_and_interrupts)
{
	uint64_t entered = interrupt_calls();
	struct row row;

	self->profile = profile_functions("sleep migrate linger in_interrupt", NULL, DEFAULTS);
	play("noise", 1, true);
	play("sleep", 40, 0);
	play("migrate", 15, 0);
	play("linger", 15, 0);
	play("noise", 1, false);

	EXPECT_ALL(row_of(self->profile, 0), 40, 7);
	EXPECT_ALL(row_of(self->profile, 1), 15, 2 * nr_cpus() + 1);
	EXPECT_ALL(row_of(self->profile, 2), 15, 11);
	EXPECT_EQ(15, row_of(self->profile, 1).calls.disturbed);
	EXPECT_EQ(15, row_of(self->profile, 2).calls.disturbed);
	/* The noise did land inside calls, in whole helpings of 7. */
	EXPECT_LT(0, row_of(self->profile, 2).cost.irq);
	EXPECT_EQ(0, row_of(self->profile, 2).cost.irq % 7);

	/* On x86 an interrupt can land in another probe's handler, and kprobes then misses it. */
	row = row_of(self->profile, 3);
	EXPECT_EQ(interrupt_calls() - entered, row.calls.calls + row.calls.missed);
	EXPECT_LT(row.calls.missed, row.calls.calls);
	EXPECT_EQ(5, row.cost.min);
	EXPECT_EQ(5, row.cost.max);
}

TEST_F(calls, interrupts_are_shown_apart)
{
	struct row row;

	self->profile = profile_functions("interrupted in_interrupt", two_events(), DEFAULTS);
	play("interrupted", 20, 0);
	row = row_of(self->profile, 0);
	EXPECT_ALL(row, 20, 2);
	EXPECT_EQ(20 * 14, row.cost.irq);
	EXPECT_EQ(20 * 2, row.cost.self);
	EXPECT_EQ(20, row.calls.disturbed);
	EXPECT_EQ(20 * 2, row.cost.disturbed_sum);
	EXPECT_ALL(row_of(self->profile, 1), 40, 5);
}

/* With no call open, an interrupt gets its context only when a call of its own begins. */
TEST_F(calls, interrupts_between_calls)
{
	self->profile = profile_functions("interrupted in_interrupt", NULL, DEFAULTS);
	play("interrupt_twice", 20, 0);
	EXPECT_ALL(row_of(self->profile, 0), 20, 2);
	EXPECT_EQ(20 * 14, row_of(self->profile, 0).cost.irq);
	EXPECT_ALL(row_of(self->profile, 1), 80, 5);
}

TEST_F(calls, recursion_40_deep)
{
	struct row direct, ping, pong;

	self->profile = profile_functions("recurse ping pong", NULL, DEFAULTS);
	play("noise", 1, true);
	play("recurse", 5, 40);
	play("ping", 5, 40);
	direct = row_of(self->profile, 0);
	ping = row_of(self->profile, 1);
	pong = row_of(self->profile, 2);

	EXPECT_EQ(5 * 40, direct.calls.calls);
	EXPECT_EQ(5 * 120, direct.cost.total);
	EXPECT_EQ(5 * 120, direct.cost.self);
	EXPECT_EQ(5 * 120, direct.cost.raw);
	EXPECT_EQ(5 * 3 * (40 * 41 / 2), direct.cost.sum);
	EXPECT_EQ(3, direct.cost.min);
	EXPECT_EQ(120, direct.cost.max);

	EXPECT_EQ(5 * 20, ping.calls.calls);
	EXPECT_EQ(5 * 100, ping.cost.total);
	EXPECT_EQ(5 * 20, ping.cost.self);
	EXPECT_EQ(5 * 20, pong.calls.calls);
	EXPECT_EQ(5 * 99, pong.cost.total);
	EXPECT_EQ(5 * 80, pong.cost.self);
	EXPECT_EQ(0, lost(direct) + lost(ping) + lost(pong));
}

TEST_F(calls, past_the_deepest_are_missed)
{
	struct row row;

	self->profile = profile_functions("recurse", NULL, DEFAULTS);
	play("recurse", 1, KPMC_MAX_DEPTH + 4);
	row = row_of(self->profile, 0);
	/* Trampolines stop sooner, if they would leave the stack too full. */
	EXPECT_LE(uses_trampolines() ? 64 : KPMC_MAX_DEPTH, row.calls.calls);
	EXPECT_GE(KPMC_MAX_DEPTH, row.calls.calls);
	EXPECT_EQ(KPMC_MAX_DEPTH + 4, row.calls.calls + row.calls.missed);
	EXPECT_EQ(3 * (KPMC_MAX_DEPTH + 4), row.cost.total);
	EXPECT_EQ(1, row.calls.passed_over);
}

TEST_F(calls, thousand_sleepers_among_16_functions)
{
	char sixteen[128];

	snprintf(sixteen, sizeof(sixteen), "%s %s", "wait empty work family sleep migrate linger",
		 "recurse ping pong in_interrupt interrupted die span regions noise");
	self->profile = profile_functions(sixteen, NULL, DEFAULTS);
	play("add_sleeper", 1000, 0);
	EXPECT_EQ(1000, row_of(self->profile, 0).calls.in_flight);
	play("wake_sleepers", 1, 0);
	EXPECT_ALL(row_of(self->profile, 0), 1000, 2);
}

TEST_F(calls, every_entry_is_accounted_for)
{
	struct kpmc_calls calls;

	self->profile = profile_functions("wait die work", NULL,
					  (struct upmc_profile_opts){ .max_active = 16 });
	play("add_sleeper", 3, 0);
	play("wake_sleepers", 1, 0);
	play("spawn_mortal", 5, 0);
	calls = row_of(self->profile, 1).calls;
	EXPECT_EQ(5, calls.exited);
	EXPECT_EQ(0, calls.calls + calls.in_flight + calls.missed);
	EXPECT_ALL(row_of(self->profile, 2), 5, 1);

	/* Some kernels put an instance back in its pool only after a grace period. */
	play("add_sleeper", 25, 0);
	calls = row_of(self->profile, 0).calls;
	EXPECT_EQ(25, calls.in_flight + calls.missed);
	EXPECT_LE(uses_trampolines() ? 25 : 13, calls.in_flight);
	EXPECT_GE(uses_trampolines() ? 25 : 16, calls.in_flight);

	ASSERT_EQ(0, upmc_profile_stop(self->profile));
	play("wake_sleepers", 1, 0);
	calls = row_of(self->profile, 0).calls;
	EXPECT_EQ(3, calls.calls);
	EXPECT_EQ(0, calls.in_flight);
	EXPECT_EQ(25, calls.stopped + calls.missed);
}

TEST_F(calls, sleepers_outlive_their_profile)
{
	self->profile = profile_functions("wait", NULL, DEFAULTS);
	play("add_sleeper", 4, 0);
	upmc_profile_close(self->profile);
	self->profile = profile_functions("wait", NULL, DEFAULTS);
	play("add_sleeper", 2, 0);
	play("wake_sleepers", 1, 0);
	EXPECT_ALL(row_of(self->profile, 0), 2, 2);
}

TEST_F(calls, exact_after_hotplug)
{
	self->profile = profile_functions("migrate wait", NULL, DEFAULTS);
	bind_to_cpu(1);
	play("add_sleeper", 3, 0);
	bind_to_cpu(0);
	set_online(1, false);
	set_online(1, true);
	/* A tracepoint's counter comes back a little later, and until then calls are discarded. */
	for (int i = 0; i < 500 && !row_of(self->profile, 0).calls.calls; i++)
		play("migrate", 1, 0);
	play("wake_sleepers", 1, 0);
	EXPECT_EQ(2 * nr_cpus() + 1, row_of(self->profile, 0).cost.min);
	EXPECT_EQ(2 * nr_cpus() + 1, row_of(self->profile, 0).cost.max);
	EXPECT_ALL(row_of(self->profile, 1), 3, 2);
}

TEST_F(calls, one_in_n)
{
	struct row family;

	bind_to_cpu(0);
	self->profile = profile_functions("family work", NULL,
					  (struct upmc_profile_opts){ .every = 4 });
	play("family", 20, 3);
	family = row_of(self->profile, 0);
	EXPECT_ALL(family, 5, 33);
	EXPECT_ALL(row_of(self->profile, 1), 15, 10);
	/* Each measured call had one callee measured, and two in its self. */
	EXPECT_EQ(5, family.calls.passed_over);
	EXPECT_EQ(5 * 23, family.cost.self);
}

TEST_F(calls, spans_nest_and_sleep)
{
	struct row row;

	self->profile = profile_targets(&span, 1, NULL, DEFAULTS);
	play("noise", 1, true);
	play("span", 6, 5);
	play("end_only", 2, 0);
	play("begin_only", 3, 0);
	play("span", 1, 1);
	ASSERT_EQ(0, upmc_profile_stop(self->profile));
	row = row_of(self->profile, 0);
	EXPECT_EQ(31, row.calls.calls);
	EXPECT_EQ(6 * 15 + 3, row.cost.total);
	EXPECT_EQ(3, row.cost.min);
	EXPECT_EQ(15, row.cost.max);
	EXPECT_EQ(2, row.calls.stray_ends);
	EXPECT_EQ(3, row.calls.stopped);
}

TEST_F(calls, spans_passed_over_keep_their_place)
{
	struct row row;

	bind_to_cpu(0);
	self->profile = profile_targets(&span, 1, NULL, (struct upmc_profile_opts){ .every = 2 });
	play("span", 4, 2);
	row = row_of(self->profile, 0);
	EXPECT_ALL(row, 4, 6);
	EXPECT_EQ(0, row.calls.stray_ends);
}

TEST_F(calls, beginnings_cannot_pile_up)
{
	struct row row;

	self->profile = profile_targets(&span, 1, NULL, DEFAULTS);
	play("begin_only", KPMC_MAX_DEPTH + 1, 0);
	play("span", 1, 1);
	row = row_of(self->profile, 0);
	EXPECT_EQ(KPMC_MAX_DEPTH, row.calls.unpaired);
	EXPECT_EQ(1, row.calls.missed);
	EXPECT_EQ(1, row.calls.calls);
	EXPECT_EQ(3, row.cost.total);
}

TEST_F(calls, spans_in_interrupts)
{
	const struct kpmc_target spans[] = {
		{ .kind = KPMC_TARGET_SPAN, .name = "softirq_entry", .place = "softirq_exit" },
		/* This one begins in interrupts and ends in a task. */
		{ .kind = KPMC_TARGET_SPAN, .name = "softirq_entry", .place = "fxc_end" },
	};
	struct row row;

	self->profile = profile_targets(&spans[0], 1, NULL, DEFAULTS);
	play("interrupted", 10, 0);
	row = row_of(self->profile, 0);
	EXPECT_EQ(10 * 7, row.cost.total);
	EXPECT_EQ(7, row.cost.max);
	EXPECT_EQ(0, row.calls.unpaired);
	upmc_profile_close(self->profile);

	self->profile = profile_targets(&spans[1], 1, NULL, DEFAULTS);
	play("interrupted", 10, 0);
	play("end_only", 1, 0);
	row = row_of(self->profile, 0);
	EXPECT_EQ(0, row.calls.calls);
	EXPECT_LE(10, row.calls.unpaired);
	EXPECT_EQ(1, row.calls.stray_ends);
}

TEST_F(calls, regions)
{
	/* Nobody is measuring yet. */
	play("regions", 1, 0);
	self->profile = profile_targets(regions, 2, NULL, DEFAULTS);
	play("noise", 1, true);
	play("regions", 10, 0);
	EXPECT_ALL(row_of(self->profile, 0), 10, 10);
	EXPECT_EQ(10 * 3, row_of(self->profile, 0).cost.self);
	EXPECT_ALL(row_of(self->profile, 1), 10, 7);

	play("crossed_regions", 2, 0);
	EXPECT_EQ(10 * 10 + 2 * 3, row_of(self->profile, 0).cost.total);
	EXPECT_EQ(10, row_of(self->profile, 1).calls.calls);
	EXPECT_EQ(2, row_of(self->profile, 1).calls.unpaired);
}

TEST_HARNESS_MAIN
