// SPDX-License-Identifier: GPL-2.0-only
#include "account.h"
#include "profile/emit.h"

void kpmc_pass_over(struct kpmc_cpu *cpu, struct kpmc_frame *caller, const struct kpmc_site *site)
{
	caller->flags |= KPMC_FRAME_PASSED_OVER;
	for (unsigned int i = 0; i < cpu->nr_events; i++)
		kpmc_take_off(&caller->ledger[i], kpmc_overhead(cpu, site, i)->passed);
}

void kpmc_discard(struct kpmc_cpu *cpu, struct kpmc_context *context, enum kpmc_loss why)
{
	struct kpmc_frame *frame = context->top, *parent = frame->parent, *outer = frame->outer;
	u64 *lost = &kpmc_row(cpu, kpmc_frame_row(frame))->lost[why];

	/* Pairs with kpmc_row_read(), which must not see the loss before the opening. */
	smp_wmb();
	if (READ_ONCE(cpu->profile->phase) != KPMC_PHASE_STOPPED)
		WRITE_ONCE(*lost, *lost + 1);

	for (unsigned int i = 0; parent && i < cpu->nr_events; i++) {
		const struct kpmc_ledger *from = &frame->ledger[i];
		struct kpmc_ledger *to = &parent->ledger[i];

		to->own += from->own;
		kpmc_take_over_pause(to, from);
		to->account[KPMC_TO_PROBES] += from->account[KPMC_TO_PROBES];
		to->account[KPMC_TO_IRQ] += from->account[KPMC_TO_IRQ];
		to->callees += from->callees;
		if (outer) {
			outer->ledger[i].inner_cost += from->inner_cost;
			outer->ledger[i].inner_raw += from->inner_raw;
			outer->ledger[i].inner_irq += from->inner_irq;
		}
	}
	if (parent) {
		parent->flags |= frame->flags & KPMC_FRAME_INHERITED;
		kpmc_pass_over(cpu, parent, frame->site);
	}
	context->top = parent;
	kpmc_frame_give(cpu, frame);
}

void kpmc_discard_above(struct kpmc_cpu *cpu, struct kpmc_context *context,
			const struct kpmc_frame *keep, enum kpmc_loss why)
{
	while (context->top != keep)
		kpmc_discard(cpu, context, why);
}

/*
 * A recursion counts once in the totals. Each call adds what its inner ones
 * have not, so that those are kept even if the outermost never returns.
 */
void kpmc_record(struct kpmc_cpu *cpu, const struct kpmc_frame *frame)
{
	struct kpmc_row *row = kpmc_row(cpu, kpmc_frame_row(frame));
	/* With keys, the outermost call of a recursion may have another row. */
	struct kpmc_row *total_row = frame->outer ? kpmc_row(cpu, frame->total_row) : row;
	struct kpmc_stats *stats = row->stats, *totals = total_row->stats;
	const struct kpmc_stats *site_stats = kpmc_site_row(cpu, frame->site)->stats;
	const struct kpmc_ledger *ledger = frame->ledger, *end = ledger + cpu->nr_events;
	bool disturbed = frame->flags & KPMC_FRAME_DISTURBED;

	raw_write_seqcount_begin(&row->sequence);
	if (unlikely(total_row != row))
		raw_write_seqcount_begin(&total_row->sequence);
	row->calls++;
	if (unlikely(disturbed))
		row->disturbed++;
	if (unlikely(frame->flags & KPMC_FRAME_PASSED_OVER))
		row->passed_over++;
	do {
		struct kpmc_price price = kpmc_price_of(ledger, &site_stats->overhead);

		totals->cost.total += price.cost - ledger->inner_cost;
		totals->cost.raw += price.raw - ledger->inner_raw;
		totals->cost.irq += ledger->account[KPMC_TO_IRQ] - ledger->inner_irq;
		stats->cost.self += price.self;
		stats->cost.sum += price.cost;
		if (unlikely(disturbed))
			stats->cost.disturbed_sum += price.cost;
		kpmc_distribute(stats, price.cost);
		site_stats++;
		stats++;
		totals++;
	} while (++ledger != end);
	if (unlikely(total_row != row))
		raw_write_seqcount_end(&total_row->sequence);
	raw_write_seqcount_end(&row->sequence);
	if (frame->flags & KPMC_FRAME_STREAMED)
		kpmc_emit_call(cpu, frame);
}

void kpmc_charge_caller(struct kpmc_cpu *cpu, const struct kpmc_frame *frame)
{
	struct kpmc_frame *parent = frame->parent, *outer = frame->outer;
	unsigned int i = 0;

	parent->flags |= (frame->flags & KPMC_FRAME_INHERITED) | KPMC_FRAME_HAS_CALLEE;
	do {
		const struct kpmc_overhead *overhead = kpmc_overhead(cpu, frame->site, i);
		const struct kpmc_ledger *from = &frame->ledger[i];
		struct kpmc_price price = kpmc_price_of(from, overhead);

		kpmc_charge(&parent->ledger[i], from, price, overhead);
		parent->ledger[i].account[KPMC_TO_IRQ] += from->account[KPMC_TO_IRQ];
		if (unlikely(outer)) {
			outer->ledger[i].inner_cost += price.cost;
			outer->ledger[i].inner_raw += price.raw;
			outer->ledger[i].inner_irq += from->account[KPMC_TO_IRQ];
		}
	} while (++i < cpu->nr_events);
}
