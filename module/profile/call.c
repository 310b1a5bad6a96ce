// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opening and closing calls. Nothing here sleeps, allocates or locks.
 *
 * Each handler pauses the running frame first and resumes one last. The code
 * between may branch as it likes, since it is measured. The code outside is
 * taken off as a constant, so it must be the same for every call.
 */
#include <linux/irqflags.h>
#include <linux/percpu.h>

#include "calibrate.h"
#include "call.h"
#include "context.h"

#define ROW_PASSED (KPMC_ROW_GHOST - 1)

static __always_inline u64 site_bit(const struct kpmc_site *site)
{
	return BIT_ULL(site->row % 64);
}

/* An overhead that was in the frame's own count moves to its probes'. */
static __always_inline void take_off(struct kpmc_ledger *ledger, u64 overhead)
{
	ledger->own -= overhead;
	ledger->account[KPMC_TO_PROBES] += overhead;
}

static void pass_over(struct kpmc_cpu *cpu, struct kpmc_frame *caller, const struct kpmc_site *site)
{
	caller->flags |= KPMC_FRAME_PASSED_OVER;
	for (unsigned int i = 0; i < cpu->nr_events; i++)
		take_off(&caller->ledger[i], site->overhead[i].passed);
}

void kpmc_call_discard(struct kpmc_cpu *cpu, struct kpmc_context *context, enum kpmc_loss why)
{
	struct kpmc_frame *frame = context->top, *parent = frame->parent, *outer = frame->outer;

	if (frame->row != KPMC_ROW_GHOST && READ_ONCE(cpu->profile->phase) != KPMC_PHASE_STOPPED)
		kpmc_row(cpu, frame->row)->lost[why]++;

	for (unsigned int i = 0; parent && i < cpu->nr_events; i++) {
		const struct kpmc_ledger *from = &frame->ledger[i];
		struct kpmc_ledger *to = &parent->ledger[i];

		to->own += from->own;
		to->paused_at = from->paused_at;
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
		pass_over(cpu, parent, frame->site);
	}
	context->top = parent;
	kpmc_frame_give(cpu, frame);
}

/* Discards the frames above @keep, which may be NULL. */
static void unwind(struct kpmc_cpu *cpu, struct kpmc_context *context, struct kpmc_frame *keep)
{
	while (context->top != keep)
		kpmc_call_discard(cpu, context, KPMC_LOSS_UNPAIRED);
}

/*
 * longjmp() leaves calls that never return. A tail call has its caller's stack
 * pointer too, so at the same height only the same function is known to be over.
 */
static void drop_abandoned(struct kpmc_cpu *cpu, struct kpmc_context *context,
			   const struct kpmc_site *site, u64 stack)
{
	struct kpmc_frame *keep = context->top;

	for (struct kpmc_frame *frame = keep; frame && frame->mark <= stack &&
	     frame->site->pairing == KPMC_PAIR_BY_STACK; frame = frame->parent)
		if (frame->mark < stack || frame->site == site)
			keep = frame->parent;
	unwind(cpu, context, keep);
}

static bool is_wanted(const struct kpmc_site *site, enum kpmc_level level)
{
	if (site->specimen)
		return kpmc_is_calibrating(site->profile);
	return kpmc_filter_passes(&site->profile->filter, level);
}

static bool is_due(struct kpmc_cpu *cpu, const struct kpmc_site *site)
{
	struct kpmc_row *row = kpmc_row(cpu, site->row);

	if (site->every == 1)
		return true;
	if (row->countdown--)
		return false;
	row->countdown = site->every - 1;
	return true;
}

/* A span opens no context of its own, and has its level in its mark. */
static enum kpmc_level level_of(const struct kpmc_site *site, enum kpmc_level level)
{
	return site->pairing == KPMC_PAIR_LATEST ? kpmc_level(preempt_count()) : level;
}

static noinline u32 choose_row(struct kpmc_cpu *cpu, struct kpmc_context *context,
			       const struct kpmc_site *site, enum kpmc_level level, u64 mark,
			       struct kpmc_caller caller)
{
	u32 passed = site->pairing == KPMC_PAIR_LATEST ? KPMC_ROW_GHOST : ROW_PASSED;
	struct kpmc_profile *profile = cpu->profile;
	int key;

	if (site->pairing == KPMC_PAIR_BY_STACK)
		drop_abandoned(cpu, context, site, mark);
	level = level_of(site, level);
	/* A task that is not wanted has no open span for its end to be confused with. */
	if (!is_wanted(site, level))
		return context->top || profile->filter.on_cpus ? passed : ROW_PASSED;
	if (!is_due(cpu, site))
		return passed;
	if (site->specimen || profile->keys.by == KPMC_BY_NOTHING)
		return site->row;
	key = kpmc_key_find(&profile->keys, site->row, level, caller);
	return key < 0 ? site->row : profile->nr_targets + key;
}

static noinline void find_outer(struct kpmc_frame *frame)
{
	for (struct kpmc_frame *outer = frame->parent; outer; outer = outer->parent) {
		if (outer->site == frame->site && outer->row != KPMC_ROW_GHOST) {
			frame->outer = outer;
			frame->total_row = outer->total_row;
			return;
		}
	}
}

static __always_inline struct kpmc_frame *push_frame(struct kpmc_cpu *cpu,
						     struct kpmc_context *context,
						     struct kpmc_site *site, u32 row, u64 mark)
{
	struct kpmc_frame *parent = context->top, *frame;
	unsigned int i = 0;

	if (parent && unlikely(parent->depth == KPMC_MAX_DEPTH))
		return NULL;
	frame = kpmc_frame_take(cpu);
	if (unlikely(!frame))
		return NULL;

	frame->parent = parent;
	frame->site = site;
	frame->mark = mark ?: (cpu->last_handle += 2);
	frame->outer = NULL;
	frame->open_sites = site_bit(site);
	frame->row = row;
	frame->total_row = row;
	frame->flags = 0;
	frame->depth = 1;
	do {
		frame->ledger[i] = (struct kpmc_ledger){};
	} while (++i < cpu->nr_events);

	if (parent) {
		frame->depth += parent->depth;
		if (parent->open_sites & frame->open_sites)
			find_outer(frame);
		frame->open_sites |= parent->open_sites;
	}
	if (likely(row != KPMC_ROW_GHOST))
		kpmc_row(cpu, row)->opened++;
	context->top = frame;
	return frame;
}

/* Restarts the meter for whatever runs after this handler. */
static __always_inline void carry_on(struct kpmc_cpu *cpu, struct kpmc_context *context)
{
	if (context->top)
		kpmc_resume(cpu, context->top, context->top, KPMC_TO_PROBES);
	else if (unlikely(!context->holds))
		kpmc_context_pop(cpu);
}

static noinline void turn_away(struct kpmc_cpu *cpu, struct kpmc_context *context,
			       const struct kpmc_site *site, u32 row)
{
	if (row < ROW_PASSED)
		local_inc(&kpmc_row(cpu, row)->missed);
	/* Its end would take an earlier beginning. */
	if (row != ROW_PASSED && site->pairing == KPMC_PAIR_LATEST)
		while (context->top && context->top->site == site)
			kpmc_call_discard(cpu, context, KPMC_LOSS_UNPAIRED);
	if (context->top)
		pass_over(cpu, context->top, site);
	carry_on(cpu, context);
}

static __always_inline u64 open_call(struct kpmc_cpu *cpu, struct kpmc_site *site,
				     enum kpmc_level level, u64 mark, struct kpmc_caller caller)
{
	struct kpmc_context *context = kpmc_context(cpu);
	struct kpmc_frame *frame = NULL;
	u32 row = site->row;

	if (context->top)
		kpmc_pause(cpu, context->top);
	/* An interrupt that has not reached its tracepoint yet, or has none. */
	if (unlikely(level > context->level))
		context = kpmc_context_push(cpu, level);
	if (unlikely(site->selective))
		row = choose_row(cpu, context, site, level, mark, caller);
	if (likely(row != ROW_PASSED))
		frame = push_frame(cpu, context, site, row, mark);
	if (unlikely(!frame)) {
		turn_away(cpu, context, site, row);
		return 0;
	}
	kpmc_resume(cpu, frame, frame->parent ?: cpu->nobody, KPMC_TO_PROBES);
	return frame->mark;
}

static __always_inline bool is_live(const struct kpmc_site *site)
{
	/* Pairs with the release in kpmc_profile_start(), which publishes the overheads. */
	return smp_load_acquire(&site->profile->phase) == site->phase;
}

static noinline void count_miss(struct kpmc_cpu *cpu, const struct kpmc_site *site,
				enum kpmc_level level)
{
	if (is_wanted(site, level_of(site, level)))
		local_inc(&kpmc_row(cpu, site->row)->missed);
}

u64 kpmc_call_enter(struct kpmc_site *site, enum kpmc_level level, u64 mark,
		    struct kpmc_caller caller)
{
	struct kpmc_cpu *cpu;
	unsigned long flags;

	if (unlikely(!is_live(site)))
		return 0;
	raw_local_irq_save(flags);
	cpu = raw_cpu_ptr(site->profile->cpus);
	if (likely(kpmc_claim(cpu))) {
		mark = open_call(cpu, site, level, mark, caller);
		kpmc_release(cpu);
	} else {
		count_miss(cpu, site, level);
		mark = 0;
	}
	raw_local_irq_restore(flags);
	return mark;
}

void kpmc_call_miss(struct kpmc_site *site)
{
	unsigned long flags;

	if (!is_live(site))
		return;
	raw_local_irq_save(flags);
	count_miss(raw_cpu_ptr(site->profile->cpus), site, kpmc_level(preempt_count()));
	raw_local_irq_restore(flags);
}

struct price {
	u64 self;
	u64 cost;
	u64 raw;
};

static __always_inline struct price price_of(const struct kpmc_ledger *ledger,
					     const struct kpmc_overhead *overhead)
{
	/* Noise can make a small call read less than the empty one did. */
	u64 self = max_t(s64, ledger->own - overhead->inside, 0);

	return (struct price){
		.self = self,
		.cost = self + ledger->callees,
		.raw = ledger->own + ledger->callees + ledger->account[KPMC_TO_PROBES],
	};
}

static __always_inline void add_to_distribution(struct kpmc_stats *stats, u64 cost)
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

/*
 * A recursion counts once in the totals. Each call adds what its inner ones
 * have not, so that those are kept even if the outermost never returns.
 */
static __always_inline void record(struct kpmc_cpu *cpu, const struct kpmc_frame *frame)
{
	struct kpmc_row *row = kpmc_row(cpu, frame->row);
	struct kpmc_stats *stats = row->stats, *totals = stats;
	const struct kpmc_overhead *overhead = frame->site->overhead;
	const struct kpmc_ledger *ledger = frame->ledger, *end = ledger + cpu->nr_events;
	bool disturbed = frame->flags & KPMC_FRAME_DISTURBED;

	if (unlikely(frame->outer))
		totals = kpmc_row(cpu, frame->total_row)->stats;
	raw_write_seqcount_begin(&row->sequence);
	row->calls++;
	if (unlikely(disturbed))
		row->disturbed++;
	if (unlikely(frame->flags & KPMC_FRAME_PASSED_OVER))
		row->passed_over++;
	do {
		struct price price = price_of(ledger, overhead++);

		totals->cost.total += price.cost - ledger->inner_cost;
		totals->cost.raw += price.raw - ledger->inner_raw;
		totals->cost.irq += ledger->account[KPMC_TO_IRQ] - ledger->inner_irq;
		stats->cost.self += price.self;
		stats->cost.sum += price.cost;
		if (unlikely(disturbed))
			stats->cost.disturbed_sum += price.cost;
		add_to_distribution(stats, price.cost);
		stats++;
		totals++;
	} while (++ledger != end);
	raw_write_seqcount_end(&row->sequence);
}

static __always_inline void charge_caller(struct kpmc_cpu *cpu, const struct kpmc_frame *frame)
{
	struct kpmc_frame *parent = frame->parent, *outer = frame->outer;
	unsigned int i = 0;

	parent->flags |= (frame->flags & KPMC_FRAME_INHERITED) | KPMC_FRAME_HAS_CALLEE;
	do {
		const struct kpmc_overhead *overhead = &frame->site->overhead[i];
		const struct kpmc_ledger *from = &frame->ledger[i];
		struct price price = price_of(from, overhead);
		struct kpmc_ledger *to = &parent->ledger[i];

		take_off(to, overhead->around);
		to->paused_at = from->paused_at;
		to->account[KPMC_TO_PROBES] += price.raw - price.cost;
		to->account[KPMC_TO_IRQ] += from->account[KPMC_TO_IRQ];
		to->callees += price.cost;
		if (unlikely(outer)) {
			outer->ledger[i].inner_cost += price.cost;
			outer->ledger[i].inner_raw += price.raw;
			outer->ledger[i].inner_irq += from->account[KPMC_TO_IRQ];
		}
	} while (++i < cpu->nr_events);
}

static __always_inline void finish(struct kpmc_cpu *cpu, struct kpmc_context *context)
{
	struct kpmc_frame *frame = context->top;

	if (unlikely((frame->flags & KPMC_FRAME_UNREADABLE) || frame->row == KPMC_ROW_GHOST)) {
		kpmc_call_discard(cpu, context, KPMC_LOSS_UNREADABLE);
		return;
	}
	if (unlikely(frame->site->specimen))
		kpmc_note_trial(cpu->profile, frame);
	else
		record(cpu, frame);
	if (frame->parent)
		charge_caller(cpu, frame);
	context->top = frame->parent;
	kpmc_frame_give(cpu, frame);
}

static __always_inline bool matches(const struct kpmc_frame *frame, const struct kpmc_site *site,
				    u64 mark)
{
	return frame->mark == mark && frame->site == site;
}

/*
 * Only this context's own frames are looked at, so a mark whose frame was
 * discarded, or lies in another context, does no harm.
 */
static noinline bool uncover(struct kpmc_cpu *cpu, struct kpmc_context *context,
			     const struct kpmc_site *site, u64 mark)
{
	for (struct kpmc_frame *frame = context->top; frame; frame = frame->parent) {
		if (matches(frame, site, mark)) {
			unwind(cpu, context, frame);
			return true;
		}
	}
	if (site->pairing == KPMC_PAIR_LATEST && is_wanted(site, kpmc_level(preempt_count())))
		kpmc_row(cpu, site->row)->stray_ends++;
	return false;
}

static __always_inline void close_call(struct kpmc_cpu *cpu, const struct kpmc_site *site, u64 mark)
{
	struct kpmc_context *context = kpmc_context(cpu);

	if (unlikely(!context->top)) {
		uncover(cpu, context, site, mark);
		return;
	}
	kpmc_pause(cpu, context->top);
	if (likely(matches(context->top, site, mark)) || uncover(cpu, context, site, mark))
		finish(cpu, context);
	carry_on(cpu, context);
}

void kpmc_call_leave(struct kpmc_site *site, u64 mark)
{
	struct kpmc_cpu *cpu;
	unsigned long flags;

	if (unlikely(!is_live(site)))
		return;
	raw_local_irq_save(flags);
	cpu = raw_cpu_ptr(site->profile->cpus);
	if (likely(kpmc_claim(cpu))) {
		close_call(cpu, site, mark);
		kpmc_release(cpu);
	}
	raw_local_irq_restore(flags);
}
