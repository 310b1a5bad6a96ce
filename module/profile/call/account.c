// SPDX-License-Identifier: GPL-2.0-only
#include "account.h"
#include "admit.h"
#include "profile/state/trials.h"
#include "stream/stream.h"

u64 kpmc_read_event_slow(struct kpmc_slot *slot, struct kpmc_frame *frame)
{
	u64 now = 0;

	if (kpmc_read_slot(slot, kpmc_slot_event(slot), &now))
		frame->flags |= KPMC_FRAME_UNREADABLE;
	/* The fast read leaves the offset out. It is constant, since nobody resets this set. */
	return now - READ_ONCE(slot->offset);
}

void kpmc_pass_over(struct kpmc_cpu *cpu, struct kpmc_frame *caller, const struct kpmc_site *site)
{
	caller->flags |= KPMC_FRAME_PASSED_OVER;
	for (unsigned int i = 0; i < cpu->nr_events; i++)
		kpmc_take_off(&caller->counts[i], kpmc_overhead(cpu, site, i)->passed);
}

void kpmc_discard(struct kpmc_cpu *cpu, struct kpmc_context *context, enum kpmc_loss why)
{
	struct kpmc_frame *frame = context->top, *parent = frame->parent, *outer = frame->outer;
	u64 *lost = &kpmc_row(cpu, kpmc_frame_row(frame))->lost[why];

	/* Pairs with kpmc_row_read(), which must not see the loss before the open. */
	smp_wmb();
	if (READ_ONCE(cpu->profile->phase) != KPMC_PHASE_STOPPED)
		WRITE_ONCE(*lost, *lost + 1);

	for (unsigned int i = 0; parent && i < cpu->nr_events; i++) {
		const struct kpmc_counts *from = &frame->counts[i];
		struct kpmc_counts *to = &parent->counts[i];

		to->own += from->own;
		kpmc_take_over_pause(to, from);
		to->account[KPMC_TO_PROBES] += from->account[KPMC_TO_PROBES];
		to->account[KPMC_TO_IRQ] += from->account[KPMC_TO_IRQ];
		to->callees += from->callees;
		if (outer) {
			outer->counts[i].inner_cost += from->inner_cost;
			outer->counts[i].inner_raw += from->inner_raw;
			outer->counts[i].inner_irq += from->inner_irq;
		}
	}
	if (parent) {
		parent->flags |= frame->flags & KPMC_FRAME_INHERITED;
		kpmc_pass_over(cpu, parent, frame->site);
	}
	context->top = parent;
	kpmc_frame_free(cpu, frame);
}

void kpmc_discard_above(struct kpmc_cpu *cpu, struct kpmc_context *context,
			const struct kpmc_frame *keep, enum kpmc_loss why)
{
	while (context->top != keep)
		kpmc_discard(cpu, context, why);
}

/* A record takes these flags straight from the frame. */
static_assert(KPMC_FRAME_DISTURBED == KPMC_RECORD_DISTURBED);
static_assert(KPMC_FRAME_PASSED_OVER == KPMC_RECORD_PASSED_OVER);
static_assert(KPMC_FRAME_ENDED_AT_JUMP == KPMC_RECORD_ENDED_AT_JUMP);

void kpmc_emit_call(struct kpmc_cpu *cpu, const struct kpmc_frame *frame)
{
	const struct kpmc_profile *profile = cpu->profile;
	const struct kpmc_site *site = frame->site;
	struct kpmc_record *record = &cpu->record;
	bool is_wanted = !profile->has_thresholds;

	for (unsigned int i = 0; i < cpu->nr_events; i++) {
		cpu->costs[i] = kpmc_call_cost(&frame->counts[i],
					       kpmc_overhead(cpu, site, i)).total;
		is_wanted |= cpu->costs[i] > profile->above[site->kind == KPMC_TARGET_USER][i];
	}
	if (!is_wanted)
		return;

	record->type = KPMC_RECORD_CALL;
	record->nr_values = cpu->nr_events;
	record->flags = frame->flags &
			(KPMC_FRAME_DISTURBED | KPMC_FRAME_PASSED_OVER | KPMC_FRAME_ENDED_AT_JUMP);
	if (kpmc_level_of(site, kpmc_context(cpu)->level) != KPMC_LEVEL_TASK)
		record->flags |= KPMC_RECORD_INTERRUPT;
	if (READ_ONCE(site->shared))
		record->flags |= KPMC_RECORD_SHARED;
	/* A reader may be setting other bits meanwhile, which does this one no harm. */
	if (data_race(site->notes) & KPMC_NOTE_ROUGH)
		record->flags |= KPMC_RECORD_ROUGH;
	record->source = profile->set->id;
	record->call.began_ns = frame->began_ns;
	record->call.target = site->row;
	record->call.depth = frame->depth - 1;
	kpmc_stream_write(profile->stream, record);
}

/* The outer stub's flags show whether its callee was measured, skipped or not hooked. */
static enum kpmc_trial trial_of(const struct kpmc_profile *profile, const struct kpmc_frame *frame)
{
	if (frame->site == kpmc_leaf_stub(profile))
		return KPMC_TRIAL_LEAF;
	if (frame->flags & KPMC_FRAME_HAS_CALLEE)
		return KPMC_TRIAL_AROUND_LEAF;
	return frame->flags & KPMC_FRAME_PASSED_OVER ? KPMC_TRIAL_AROUND_PASSED :
						       KPMC_TRIAL_AROUND_TWIN;
}

void kpmc_note_trial(const struct kpmc_cpu *cpu, const struct kpmc_frame *frame)
{
	struct kpmc_trials *trials = cpu->profile->trials;
	enum kpmc_trial trial = trial_of(cpu->profile, frame);
	unsigned int at;

	if (frame->flags & KPMC_FRAME_DISTURBED)
		return;
	/* The latest readings replace the first, which had cold caches. */
	at = trials->nr[cpu->core_type][trial]++ % KPMC_MAX_READINGS;
	for (unsigned int i = 0; i < cpu->nr_events; i++)
		trials->readings[i][cpu->core_type][trial][at] = frame->counts[i].own;
}
