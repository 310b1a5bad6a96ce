// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opening and closing calls. Nothing here sleeps, allocates or locks.
 *
 * Each handler pauses the running frame first and resumes one last. The code
 * between may branch as it likes, since it is measured. The code outside is
 * taken off as a constant, so it must be the same for every call.
 *
 * The handlers are compiled twice: for one event, without loops, and for any
 * number. That is what the argument @nr is for.
 */
#include <linux/irqflags.h>
#include <linux/percpu.h>

#include "calibrate.h"
#include "call.h"
#include "compat/compiler.h"
#include "context.h"

/* How a call is let in. */
struct admission {
	u32 row;
	u32 flags;		/* its frame's; or NO_FRAME */
};

#define NO_FRAME U32_MAX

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

	if (READ_ONCE(cpu->profile->phase) != KPMC_PHASE_STOPPED)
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

static u32 row_for(struct kpmc_cpu *cpu, const struct kpmc_site *site, enum kpmc_level level,
		   struct kpmc_caller caller)
{
	struct kpmc_profile *profile = cpu->profile;
	int key = -1;

	if (!site->specimen && profile->keys.by != KPMC_BY_NOTHING)
		key = kpmc_key_find(&profile->keys, &cpu->key, site->row, level, caller);
	return key < 0 ? site->row : profile->nr_targets + key;
}

static noinline struct admission admit(struct kpmc_cpu *cpu, struct kpmc_context *context,
				       const struct kpmc_site *site, enum kpmc_level level,
				       u64 mark, struct kpmc_caller caller)
{
	struct kpmc_profile *profile = cpu->profile;
	bool wanted, needs_ghost;

	if (site->pairing == KPMC_PAIR_BY_STACK)
		drop_abandoned(cpu, context, site, mark);
	level = level_of(site, level);
	wanted = is_wanted(site, level);
	if (wanted && is_due(cpu, site))
		return (struct admission){ row_for(cpu, site, level, caller),
					   site->specimen ? KPMC_FRAME_SPECIMEN : 0 };

	/* Its end could be taken for another span's, or be reported as a stray. */
	needs_ghost = site->pairing == KPMC_PAIR_LATEST &&
		      (wanted || context->top || profile->filter.on_cpus);
	return (struct admission){ kpmc_leaf_specimen(profile)->row,
				   needs_ghost ? KPMC_FRAME_GHOST : NO_FRAME };
}

static noinline void find_outer(struct kpmc_frame *frame)
{
	for (struct kpmc_frame *outer = frame->parent; outer; outer = outer->parent) {
		if (outer->site == frame->site && !(outer->flags & KPMC_FRAME_GHOST)) {
			frame->outer = outer;
			frame->total_row = outer->total_row;
			frame->flags |= KPMC_FRAME_RECURSIVE;
			return;
		}
	}
}

/* All but paused_at, which is written before it is read. */
static __always_inline void clear_ledger(struct kpmc_ledger *ledger)
{
	ledger->own = 0;
	ledger->account[KPMC_TO_PROBES] = 0;
	ledger->account[KPMC_TO_IRQ] = 0;
	ledger->callees = 0;
	ledger->inner_cost = 0;
	ledger->inner_raw = 0;
	ledger->inner_irq = 0;
}

static __always_inline struct kpmc_frame *
push_frame(struct kpmc_cpu *cpu, struct kpmc_context *context, struct kpmc_site *site,
	   struct admission admission, u64 mark, unsigned int nr)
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
	frame->open_sites = site->bit;
	frame->row = admission.row;
	frame->total_row = admission.row;
	frame->flags = admission.flags;
	frame->depth = 1;
	do {
		clear_ledger(&frame->ledger[i]);
	} while (++i < nr);

	if (parent) {
		frame->depth += parent->depth;
		if (parent->open_sites & frame->open_sites)
			find_outer(frame);
		frame->open_sites |= parent->open_sites;
	}
	kpmc_row(cpu, admission.row)->opened++;
	context->top = frame;
	return frame;
}

/* Restarts the meter for whatever runs after this handler. */
static __always_inline void carry_on(struct kpmc_cpu *cpu, struct kpmc_context *context,
				     unsigned int nr)
{
	if (context->top)
		kpmc_resume(cpu, context->top, context->top, KPMC_TO_PROBES, nr);
	else if (unlikely(!context->holds))
		kpmc_context_pop(cpu);
}

static noinline void turn_away(struct kpmc_cpu *cpu, struct kpmc_context *context,
			       const struct kpmc_site *site, struct admission admission)
{
	if (admission.flags != NO_FRAME)
		local_inc(&kpmc_row(cpu, admission.row)->missed);
	/* Its end would take an earlier beginning. */
	if (admission.flags != NO_FRAME && site->pairing == KPMC_PAIR_LATEST)
		while (context->top && context->top->site == site)
			kpmc_call_discard(cpu, context, KPMC_LOSS_UNPAIRED);
	if (context->top)
		pass_over(cpu, context->top, site);
	carry_on(cpu, context, cpu->nr_events);
}

static __always_inline u64 open_call(struct kpmc_cpu *cpu, struct kpmc_site *site,
				     enum kpmc_level level, u64 mark, struct kpmc_caller caller,
				     unsigned int nr)
{
	struct kpmc_context *context = kpmc_context(cpu);
	struct admission admission = { .row = site->row };
	struct kpmc_frame *frame = NULL;

	if (context->top)
		kpmc_pause(cpu, context->top, nr);
	/* An interrupt that has not reached its tracepoint yet, or has none. */
	if (unlikely(level > context->level))
		context = kpmc_context_push(cpu, level);
	if (unlikely(site->selective))
		admission = admit(cpu, context, site, level, mark, caller);
	if (likely(admission.flags != NO_FRAME))
		frame = push_frame(cpu, context, site, admission, mark, nr);
	if (unlikely(!frame)) {
		turn_away(cpu, context, site, admission);
		return 0;
	}
	kpmc_resume(cpu, frame, frame->parent ?: cpu->nobody, KPMC_TO_PROBES, nr);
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

static __always_inline u64 enter(struct kpmc_site *site, enum kpmc_level level, u64 mark,
				 struct kpmc_caller caller, unsigned int nr)
{
	struct kpmc_cpu *cpu;
	unsigned long flags;

	raw_local_irq_save(flags);
	cpu = raw_cpu_ptr(site->cpus);
	if (likely(kpmc_claim(cpu))) {
		mark = open_call(cpu, site, level, mark, caller, nr);
		kpmc_release(cpu);
	} else {
		count_miss(cpu, site, level);
		mark = 0;
	}
	raw_local_irq_restore(flags);
	return mark;
}

static noinline __flatten u64 enter_one(struct kpmc_site *site, enum kpmc_level level, u64 mark,
					struct kpmc_caller caller)
{
	return enter(site, level, mark, caller, 1);
}

static noinline __flatten u64 enter_any(struct kpmc_site *site, enum kpmc_level level, u64 mark,
					struct kpmc_caller caller)
{
	return enter(site, level, mark, caller, site->profile->nr_events);
}

u64 kpmc_call_enter(struct kpmc_site *site, enum kpmc_level level, u64 mark,
		    struct kpmc_caller caller)
{
	if (unlikely(!is_live(site)))
		return 0;
	if (site->profile->nr_events == 1)
		return enter_one(site, level, mark, caller);
	return enter_any(site, level, mark, caller);
}

void kpmc_call_miss(struct kpmc_site *site)
{
	unsigned long flags;

	if (!is_live(site))
		return;
	raw_local_irq_save(flags);
	count_miss(raw_cpu_ptr(site->cpus), site, kpmc_level(preempt_count()));
	raw_local_irq_restore(flags);
}

struct price {
	u64 self;
	u64 cost;
	u64 raw;
};

/* Noise can make a small call read less than the empty one did. */
static __always_inline u64 self_of(const struct kpmc_ledger *ledger,
				   const struct kpmc_overhead *overhead)
{
	return max_t(s64, ledger->own - overhead->inside, 0);
}

static __always_inline struct price price_of(const struct kpmc_ledger *ledger,
					     const struct kpmc_overhead *overhead)
{
	u64 self = self_of(ledger, overhead);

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

/* A call with no flags had no callee and no interrupt, and is no recursion. */
static __always_inline void record_plain(struct kpmc_cpu *cpu, const struct kpmc_frame *frame,
					 unsigned int nr)
{
	struct kpmc_row *row = kpmc_row(cpu, frame->row);
	unsigned int i = 0;

	raw_write_seqcount_begin(&row->sequence);
	row->calls++;
	do {
		u64 cost = self_of(&frame->ledger[i], &frame->site->overhead[i]);
		struct kpmc_stats *stats = &row->stats[i];

		stats->cost.total += cost;
		stats->cost.self += cost;
		stats->cost.raw += frame->ledger[i].own;
		stats->cost.sum += cost;
		add_to_distribution(stats, cost);
	} while (++i < nr);
	raw_write_seqcount_end(&row->sequence);
}

/*
 * A recursion counts once in the totals. Each call adds what its inner ones
 * have not, so that those are kept even if the outermost never returns.
 */
static noinline void record(struct kpmc_cpu *cpu, const struct kpmc_frame *frame)
{
	struct kpmc_row *row = kpmc_row(cpu, frame->row);
	struct kpmc_stats *stats = row->stats, *totals = stats;
	const struct kpmc_overhead *overhead = frame->site->overhead;
	const struct kpmc_ledger *ledger = frame->ledger, *end = ledger + cpu->nr_events;
	bool disturbed = frame->flags & KPMC_FRAME_DISTURBED;

	if (frame->outer)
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

static noinline void charge_caller(struct kpmc_cpu *cpu, const struct kpmc_frame *frame)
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

static __always_inline void finish(struct kpmc_cpu *cpu, struct kpmc_context *context,
				   unsigned int nr)
{
	struct kpmc_frame *frame = context->top;

	if (likely(!frame->flags)) {
		record_plain(cpu, frame, nr);
	} else if (frame->flags & (KPMC_FRAME_UNREADABLE | KPMC_FRAME_GHOST)) {
		kpmc_call_discard(cpu, context, KPMC_LOSS_UNREADABLE);
		return;
	} else if (frame->flags & KPMC_FRAME_SPECIMEN) {
		kpmc_note_trial(cpu->profile, frame);
	} else {
		record(cpu, frame);
	}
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

static __always_inline void close_call(struct kpmc_cpu *cpu, const struct kpmc_site *site, u64 mark,
				       unsigned int nr)
{
	struct kpmc_context *context = kpmc_context(cpu);

	if (unlikely(!context->top)) {
		uncover(cpu, context, site, mark);
		return;
	}
	kpmc_pause(cpu, context->top, nr);
	if (likely(matches(context->top, site, mark)) || uncover(cpu, context, site, mark))
		finish(cpu, context, nr);
	carry_on(cpu, context, nr);
}

static __always_inline int leave(struct kpmc_site *site, u64 mark, unsigned int nr)
{
	struct kpmc_cpu *cpu;
	unsigned long flags;

	raw_local_irq_save(flags);
	cpu = raw_cpu_ptr(site->cpus);
	if (likely(kpmc_claim(cpu))) {
		close_call(cpu, site, mark, nr);
		kpmc_release(cpu);
	}
	raw_local_irq_restore(flags);
	return 0;
}

static noinline __flatten int leave_one(struct kpmc_site *site, u64 mark)
{
	return leave(site, mark, 1);
}

static noinline __flatten int leave_any(struct kpmc_site *site, u64 mark)
{
	return leave(site, mark, site->profile->nr_events);
}

int kpmc_call_leave(struct kpmc_site *site, u64 mark)
{
	if (unlikely(!is_live(site)))
		return 0;
	if (site->profile->nr_events == 1)
		return leave_one(site, mark);
	return leave_any(site, mark);
}
