// SPDX-License-Identifier: GPL-2.0-only
/* One CPU reads a profile while another adds to it. Needs --parallel. */
#include <pthread.h>

#include "harness.h"
#include "profiles.h"

#define NR_READINGS	30000
#define DEPTH		40

static bool done;

/* Each round has a recursion, and calls that are discarded. */
static void *keep_calling(void *unused)
{
	bind_to_cpu(1);
	while (!__atomic_load_n(&done, __ATOMIC_RELAXED)) {
		play("ping", 20, DEPTH);
		play("crossed_regions", 20, 0);
	}
	return NULL;
}

/*
 * Split by caller, the inner calls have a row of their own, and add to the totals of the
 * outermost one's. Probes make no ticks, so a row's total and raw are always the same.
 */
TEST(a_row_is_never_seen_half_written)
{
	const struct kpmc_target targets[] = {
		fixture_function("ping"),
		{ .kind = KPMC_TARGET_REGION, .name = "fixture.outer" },
		{ .kind = KPMC_TARGET_REGION, .name = "fixture.inner" },
	};
	struct upmc_profile *profile;
	unsigned int torn = 0, wrapped = 0;
	pthread_t thread;

	profile = profile_targets(targets, ARRAY_SIZE(targets), NULL,
				  (struct upmc_profile_opts){ .by = KPMC_BY_CALLER });
	/* So the keys' rows follow the targets' in a known order. */
	play("ping", 1, DEPTH);
	play("crossed_regions", 1, 0);
	bind_to_cpu(0);
	ASSERT_EQ(0, pthread_create(&thread, NULL, keep_calling, NULL));
	for (int i = 0; i < NR_READINGS; i++) {
		struct row outermost = row_of(profile, 3);

		torn += outermost.cost.total != outermost.cost.raw;
		wrapped += i % 4 == 0 && row_of(profile, 6).calls.in_flight > INT64_MAX;
	}
	__atomic_store_n(&done, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);
	EXPECT_LT(20, row_of(profile, 3).calls.calls);
	EXPECT_LT(20, row_of(profile, 6).calls.unpaired);
	EXPECT_EQ(0, torn);
	EXPECT_EQ(0, wrapped);
}

TEST_HARNESS_MAIN
