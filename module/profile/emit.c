// SPDX-License-Identifier: GPL-2.0-only
#include "emit.h"
#include "profile/call/account.h"
#include "profile/call/admit.h"

void kpmc_emit_call(struct kpmc_cpu *cpu, const struct kpmc_frame *frame)
{
	const struct kpmc_profile *profile = cpu->profile;
	const struct kpmc_site *site = frame->site;
	struct kpmc_record *record = &cpu->record;
	bool is_wanted = !profile->has_thresholds;

	for (unsigned int i = 0; i < cpu->nr_events; i++) {
		cpu->costs[i] = kpmc_self_of(frame->ledger[i].own, kpmc_overhead(cpu, site, i)) +
				frame->ledger[i].callees;
		is_wanted |= cpu->costs[i] > profile->above[site->kind == KPMC_TARGET_USER][i];
	}
	if (!is_wanted)
		return;

	record->type = KPMC_RECORD_CALL;
	record->nr_values = cpu->nr_events;
	record->flags = frame->flags & KPMC_FRAME_DISTURBED ? KPMC_RECORD_DISTURBED : 0;
	if (kpmc_level_of(site, kpmc_context(cpu)->level) != KPMC_LEVEL_TASK)
		record->flags |= KPMC_RECORD_INTERRUPT;
	if (frame->flags & KPMC_FRAME_PASSED_OVER)
		record->flags |= KPMC_RECORD_PASSED_OVER;
	if (frame->flags & KPMC_FRAME_ENDED_AT_JUMP)
		record->flags |= KPMC_RECORD_ENDED_AT_JUMP;
	if (READ_ONCE(site->shared))
		record->flags |= KPMC_RECORD_SHARED;
	if (data_race(site->notes) & KPMC_NOTE_ROUGH)
		record->flags |= KPMC_RECORD_ROUGH;
	record->source = profile->set->id;
	record->call.began_ns = frame->began_ns;
	record->call.target = site->row;
	record->call.depth = frame->depth - 1;
	kpmc_stream_write(profile->stream, record);
}
