// SPDX-License-Identifier: GPL-2.0-only
/* Reading results, while the CPUs may be adding to them. */
#include <linux/percpu.h>

#include "profile/state/row.h"

static_assert(KPMC_NR_BUCKETS <= KPMC_MAX_BUCKETS);

unsigned int kpmc_nr_rows(const struct kpmc_profile *profile)
{
	return profile->nr_targets + kpmc_nr_keys(&profile->keys);
}

struct kpmc_site *kpmc_row_site(const struct kpmc_profile *profile, u32 index)
{
	if (index >= profile->nr_targets)
		index = kpmc_key_target(&profile->keys, index - profile->nr_targets);
	return &profile->sites[index];
}

static struct kpmc_row *row_on(const struct kpmc_profile *profile, u32 index, int cpu)
{
	return kpmc_row(per_cpu_ptr(profile->cpus, cpu), index);
}

static void add_cost(struct kpmc_cost *sum, const struct kpmc_cost *part)
{
	sum->total += part->total;
	sum->self += part->self;
	sum->irq += part->irq;
	sum->raw += part->raw;
	sum->sum += part->sum;
	sum->disturbed_sum += part->disturbed_sum;
	if (part->min <= sum->min) {
		sum->at_min = part->at_min + (part->min == sum->min ? sum->at_min : 0);
		sum->min = part->min;
	}
	sum->max = max(sum->max, part->max);
}

static struct kpmc_cost whole_cost(const struct kpmc_stats *stats)
{
	struct kpmc_cost cost = stats->cost;

	cost.total += stats->plain_cost;
	cost.self += stats->plain_cost;
	cost.sum += stats->plain_cost;
	cost.raw += stats->plain_raw;
	return cost;
}

static void add_closed(const struct kpmc_row *row, unsigned int nr_events,
		       struct kpmc_result *result)
{
	u64 unwound = READ_ONCE(row->lost[KPMC_LOSS_UNWOUND]);
	u64 switched = READ_ONCE(row->lost[KPMC_LOSS_SWITCHED]);
	u64 ended_at_jump = READ_ONCE(row->ended_at_jump);
	struct kpmc_calls *calls = &result->calls;
	u64 steps, measured, disturbed, passed_over;
	unsigned int sequence;

	do {
		sequence = raw_read_seqcount_begin(&row->sequence);
		/* Pairs with kpmc_steps_end(), and the retry's barrier with kpmc_steps_begin(). */
		steps = smp_load_acquire(&row->quick_steps) & ~1ULL;
		measured = row->calls + steps / 2;
		disturbed = row->disturbed;
		passed_over = row->passed_over;
		for (unsigned int i = 0; i < nr_events; i++)
			result->scratch[i] = whole_cost(&row->stats[i]);
	} while (read_seqcount_retry(&row->sequence, sequence) ||
		 READ_ONCE(row->quick_steps) != steps);

	calls->calls += measured;
	calls->disturbed += disturbed;
	calls->passed_over += passed_over;
	calls->exited += READ_ONCE(row->lost[KPMC_LOSS_EXITED]);
	calls->unpaired += READ_ONCE(row->lost[KPMC_LOSS_UNPAIRED]) + unwound + switched;
	calls->unwound += unwound;
	calls->switched += switched;
	calls->ended_at_jump += min(ended_at_jump, measured);
	calls->unreadable += READ_ONCE(row->lost[KPMC_LOSS_UNREADABLE]);
	calls->stray_ends += READ_ONCE(row->stray_ends);
	calls->missed += local_read(&row->missed);
	for (unsigned int i = 0; i < nr_events; i++)
		add_cost(&result->costs[i], &result->scratch[i]);
}

void kpmc_row_read(struct kpmc_profile *profile, u32 index, struct kpmc_result *result)
{
	struct kpmc_calls *calls = &result->calls;
	u64 open = 0;
	int cpu;

	*calls = (struct kpmc_calls){};
	for (unsigned int i = 0; i < profile->nr_events; i++)
		result->costs[i] = (struct kpmc_cost){ .min = U64_MAX };

	mutex_lock(&profile->lock);
	for_each_possible_cpu(cpu)
		add_closed(row_on(profile, index, cpu), profile->nr_events, result);
	/* Ends before beginnings, so that no call is seen to end without having begun. */
	smp_rmb();
	for_each_possible_cpu(cpu)
		open += READ_ONCE(row_on(profile, index, cpu)->opened);
	open -= calls->calls + calls->exited + calls->unpaired + calls->unreadable;
	if (profile->phase == KPMC_PHASE_STOPPED)
		calls->stopped = open;
	else
		calls->in_flight = open;

	if (index < profile->nr_targets && profile->phase != KPMC_PHASE_OPEN) {
		struct kpmc_site *site = &profile->sites[index];

		kpmc_site_inspect(site);
		calls->missed += site->missed - site->missed_before;
	}
	mutex_unlock(&profile->lock);

	result->key[0] = '\0';
	if (index >= profile->nr_targets)
		kpmc_key_describe(&profile->keys, index - profile->nr_targets, result->key,
				  sizeof(result->key));
}

void kpmc_row_histogram(const struct kpmc_profile *profile, u32 index, unsigned int event,
			struct kpmc_result *result)
{
	int cpu;

	memset(result->buckets, 0, sizeof(result->buckets));
	for_each_possible_cpu(cpu) {
		const struct kpmc_row *row = row_on(profile, index, cpu);

		if (!READ_ONCE(row->opened) && !READ_ONCE(row->calls))
			continue;
		for (unsigned int i = 0; i < KPMC_NR_BUCKETS; i++)
			result->buckets[i] += READ_ONCE(row->stats[event].buckets[i]);
	}
}

u64 kpmc_calls_to_come_back(struct kpmc_profile *profile, const struct kpmc_hook *hook)
{
	u64 nr = 0;
	int cpu;

	for (u32 index = 0; index < kpmc_nr_rows(profile); index++) {
		if (kpmc_row_site(profile, index)->hook != hook)
			continue;
		for_each_possible_cpu(cpu) {
			struct kpmc_row *row = row_on(profile, index, cpu);

			nr += row->opened - row->quick_steps / 2 - local_read(&row->exits);
		}
		cond_resched();
	}
	return nr;
}
