/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the counts of a paused frame go when it closes: to its row, and to its caller. */
#ifndef KPMC_PROFILE_CALL_ACCOUNT_H
#define KPMC_PROFILE_CALL_ACCOUNT_H

#include "profile/state/row.h"

void kpmc_record(struct kpmc_cpu *cpu, const struct kpmc_frame *frame);
void kpmc_charge_caller(struct kpmc_cpu *cpu, const struct kpmc_frame *frame);
/* Takes the top frame off @context unmeasured. Its caller gets what it gathered. */
void kpmc_discard(struct kpmc_cpu *cpu, struct kpmc_context *context, enum kpmc_loss why);
/* The same for every frame above @keep, or with NULL for all. */
void kpmc_discard_above(struct kpmc_cpu *cpu, struct kpmc_context *context,
			const struct kpmc_frame *keep, enum kpmc_loss why);
/* For a call of @site that is not measured. */
void kpmc_pass_over(struct kpmc_cpu *cpu, struct kpmc_frame *caller, const struct kpmc_site *site);

/* Noise can make a small call read less than the empty one did. */
static __always_inline u64 kpmc_self_of(u64 own, const struct kpmc_overhead *overhead)
{
	return max_t(s64, own - overhead->inside, 0);
}

struct kpmc_price {
	u64 self;
	u64 cost;
	u64 raw;
};

static __always_inline struct kpmc_price kpmc_price_of(const struct kpmc_ledger *ledger,
						       const struct kpmc_overhead *overhead)
{
	u64 self = kpmc_self_of(ledger->own, overhead);

	return (struct kpmc_price){
		.self = self,
		.cost = self + ledger->callees,
		.raw = ledger->own + ledger->callees + ledger->account[KPMC_TO_PROBES],
	};
}

/* An overhead that was in the frame's own count moves to its probes'. */
static __always_inline void kpmc_take_off(struct kpmc_ledger *ledger, u64 overhead)
{
	ledger->own -= overhead;
	ledger->account[KPMC_TO_PROBES] += overhead;
}

/* The caller's pause ended with @callee's start, and a new one began with its end. */
static __always_inline void kpmc_take_over_pause(struct kpmc_ledger *caller,
						 const struct kpmc_ledger *callee)
{
	caller->account[KPMC_TO_PROBES] += caller->paused_at;
	caller->paused_at = callee->paused_at;
}

static __always_inline void kpmc_charge(struct kpmc_ledger *caller,
					const struct kpmc_ledger *callee, struct kpmc_price price,
					const struct kpmc_overhead *overhead)
{
	/*
	 * A callee that read less than the empty function was raised to 0, and its caller's
	 * total must not rise with it. On x86 a return thunk can make that difference.
	 */
	u64 raised = price.self - (callee->own - overhead->inside);

	kpmc_take_off(caller, overhead->around + raised);
	kpmc_take_over_pause(caller, callee);
	caller->account[KPMC_TO_PROBES] += price.raw - price.cost;
	caller->callees += price.cost;
}

static __always_inline void kpmc_distribute(struct kpmc_stats *stats, u64 cost)
{
	u64 min = stats->cost.min, max = stats->cost.max;

	if (unlikely(cost < min)) {
		stats->cost.min = cost;
		stats->cost.at_min = 1;
	} else {
		stats->cost.at_min += cost == min;
	}
	if (unlikely(cost > max))
		stats->cost.max = cost;
	stats->buckets[kpmc_bucket_of(cost)]++;
}

/* A plain call was not disturbed, and has no part in a recursion. */
static __always_inline void kpmc_add_plain(struct kpmc_stats *stats, u64 cost, u64 raw)
{
	stats->plain_cost += cost;
	stats->plain_raw += raw;
	kpmc_distribute(stats, cost);
}

#endif
