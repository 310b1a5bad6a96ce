/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the counts of a paused frame go when it closes: to its row, and to its caller. */
#ifndef KPMC_PROFILE_SETTLE_H
#define KPMC_PROFILE_SETTLE_H

#include "row.h"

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
static __always_inline u64 kpmc_self_of(const struct kpmc_ledger *ledger,
					const struct kpmc_overhead *overhead)
{
	return max_t(s64, ledger->own - overhead->inside, 0);
}

static __always_inline void kpmc_distribute(struct kpmc_stats *stats, u64 cost)
{
	if (~cost == stats->cost.min) {
		stats->cost.at_min++;
	} else if (unlikely(~cost > stats->cost.min)) {
		stats->cost.min = ~cost;
		stats->cost.at_min = 1;
	}
	stats->cost.max = max(stats->cost.max, cost);
	stats->buckets[kpmc_bucket_of(cost)]++;
}

/* A call with no flags had no callee and no interrupt, and is no recursion. */
static __always_inline void kpmc_record_plain(struct kpmc_cpu *cpu,
					      const struct kpmc_frame *frame, unsigned int nr)
{
	struct kpmc_row *row = kpmc_row(cpu, frame->row);
	unsigned int i = 0;

	raw_write_seqcount_begin(&row->sequence);
	row->calls++;
	do {
		u64 cost = kpmc_self_of(&frame->ledger[i], &frame->site->overhead[i]);
		struct kpmc_stats *stats = &row->stats[i];

		stats->cost.total += cost;
		stats->cost.self += cost;
		stats->cost.raw += frame->ledger[i].own;
		stats->cost.sum += cost;
		kpmc_distribute(stats, cost);
	} while (++i < nr);
	raw_write_seqcount_end(&row->sequence);
}

#endif
