/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where counts go.
 *
 * At most one frame runs on a CPU: the innermost call of the innermost context. Running
 * means only that the counters' advance will go to its own count. It is paused, by reading
 * the counters, for a callee, for our handlers, for an interrupt and while its task is
 * switched out. So a frame gathers its function's own cost, plus the short way between our
 * handlers and that function, which is a calibrated constant.
 *
 * Everything here needs interrupts off and the guard.
 */
#ifndef KPMC_PROFILE_CALL_ACCOUNT_H
#define KPMC_PROFILE_CALL_ACCOUNT_H

#include "counter/read_atomic.h"
#include "profile/profile.h"
#include "profile/state/row.h"

u64 kpmc_read_event_slow(struct kpmc_slot *slot, struct kpmc_frame *frame);

/* Only differences between these readings mean anything. A failure marks @frame as unreadable. */
static __always_inline u64 kpmc_read_event(struct kpmc_slot *slot, struct kpmc_frame *frame)
{
	u64 now;

	if (likely(kpmc_count_fast(slot, &now)))
		return now;
	return kpmc_read_event_slow(slot, frame);
}

static __always_inline void kpmc_pause_event(struct kpmc_counts *counts, u64 now)
{
	counts->own += now;
	counts->paused_at = now;
}

static __always_inline void kpmc_pause(struct kpmc_cpu *cpu, struct kpmc_frame *frame)
{
	size_t event = 0;

	do {
		kpmc_pause_event(&frame->counts[event], kpmc_read_event(&cpu->slots[event], frame));
	} while (++event < cpu->nr_events);
}

static __always_inline void kpmc_resume_event(struct kpmc_counts *counts, struct kpmc_counts *payer,
					      enum kpmc_account account, u64 now)
{
	counts->own -= now;
	payer->account[account] += now - payer->paused_at;
}

/* What was counted during the pause goes to @account of @payer: @frame itself, or cpu->sink. */
static __always_inline void kpmc_resume(struct kpmc_cpu *cpu, struct kpmc_frame *frame,
					struct kpmc_frame *payer, enum kpmc_account account)
{
	size_t event = 0;

	do {
		kpmc_resume_event(&frame->counts[event], &payer->counts[event], account,
				  kpmc_read_event(&cpu->slots[event], frame));
	} while (++event < cpu->nr_events);
}

/* What one call has cost of one event. docs/results.md defines the three. */
struct kpmc_call_cost {
	u64 self;
	u64 total;
	u64 raw;
};

static __always_inline struct kpmc_call_cost kpmc_call_cost(const struct kpmc_counts *counts,
							    const struct kpmc_overhead *overhead)
{
	/* Noise can make a small call read less than the empty stub did. */
	u64 self = max_t(s64, counts->own - overhead->inside, 0);

	return (struct kpmc_call_cost){
		.self = self,
		.total = self + counts->callees,
		.raw = counts->own + counts->callees + counts->account[KPMC_TO_PROBES],
	};
}

/* Moves a hook's overhead, which the frame has counted as its own, to the probes' account. */
static __always_inline void kpmc_take_off(struct kpmc_counts *counts, u64 overhead)
{
	counts->own -= overhead;
	counts->account[KPMC_TO_PROBES] += overhead;
}

/*
 * A caller is paused twice for a callee's hook: from the entry until the callee starts, and
 * from the callee's exit until the caller resumes. This ends the first pause, whose beginning
 * kpmc_frame_open() has subtracted, and begins the second.
 */
static __always_inline void kpmc_take_over_pause(struct kpmc_counts *caller,
						 const struct kpmc_counts *callee)
{
	caller->account[KPMC_TO_PROBES] += caller->paused_at;
	caller->paused_at = callee->paused_at;
}

static __always_inline void kpmc_charge_caller(struct kpmc_counts *caller,
					       const struct kpmc_counts *callee,
					       struct kpmc_call_cost cost,
					       const struct kpmc_overhead *overhead)
{
	/*
	 * A callee that read less than the empty stub was raised to 0, and its caller's
	 * total must not rise with it. On x86 a return thunk can make that difference.
	 */
	u64 raised = cost.self - (callee->own - overhead->inside);

	kpmc_take_off(caller, overhead->around + raised);
	kpmc_take_over_pause(caller, callee);
	caller->account[KPMC_TO_PROBES] += cost.raw - cost.total;
	caller->callees += cost.total;
}

/* Pause the frame before calling any function below. */

/* Takes the hook's overhead off @caller, for a call of @site that is not measured. */
void kpmc_pass_over(struct kpmc_cpu *cpu, struct kpmc_frame *caller, const struct kpmc_site *site);
/* Takes the top frame off @context unmeasured. Its caller gets what it has counted. */
void kpmc_discard(struct kpmc_cpu *cpu, struct kpmc_context *context, enum kpmc_loss why);
/* Does that to every frame above @keep, or with NULL to all. */
void kpmc_discard_above(struct kpmc_cpu *cpu, struct kpmc_context *context,
			const struct kpmc_frame *keep, enum kpmc_loss why);
/* Writes the call to the profile's stream, unless it is below the thresholds. */
void kpmc_emit_call(struct kpmc_cpu *cpu, const struct kpmc_frame *frame);
/* Keeps what a call of a stub has read, for calibration. */
void kpmc_note_trial(const struct kpmc_cpu *cpu, const struct kpmc_frame *frame);

#endif
