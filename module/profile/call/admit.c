// SPDX-License-Identifier: GPL-2.0-only
#include "admit.h"
#include "profile/state/trials.h"

enum kpmc_level kpmc_level_of(const struct kpmc_site *site, enum kpmc_level level)
{
	/* A span's hook always passes KPMC_LEVEL_TASK, so find its real level here. */
	if (site->pairing == KPMC_PAIR_LATEST)
		level = kpmc_level(preempt_count());
	return level == KPMC_LEVEL_TASK && kpmc_in_task_softirq(current) ? KPMC_LEVEL_SOFTIRQ :
									   level;
}

bool kpmc_is_wanted(const struct kpmc_site *site, enum kpmc_level level)
{
	/* Only the task that calibrates has its calls of a stub measured. */
	if (site->stub)
		return site->profile->trials->task == current ||
		       READ_ONCE(site->profile->trials->thread) == current;
	return kpmc_filter_passes(&site->profile->filter,
				  kpmc_level_of(site, level) == KPMC_LEVEL_TASK);
}

static bool is_due(struct kpmc_cpu *cpu, const struct kpmc_site *site)
{
	/* The outer stub must not touch the countdown, which is in a row shared with the leaf. */
	if (site->every == 1)
		return true;
	if (kpmc_counts_down(cpu, site))
		return false;
	kpmc_restart_countdown(cpu, site);
	return true;
}

static u32 row_for(struct kpmc_cpu *cpu, const struct kpmc_site *site, enum kpmc_level level,
		   struct kpmc_caller caller)
{
	struct kpmc_profile *profile = cpu->profile;
	int key = -1;

	if (!site->stub && profile->keys.by != KPMC_BY_NOTHING)
		key = kpmc_key_find(&profile->keys, &cpu->key, site->row,
				    kpmc_level_of(site, level), caller);
	return key < 0 ? site->row : profile->nr_targets + key;
}

static u32 flags_for(const struct kpmc_cpu *cpu, const struct kpmc_site *site)
{
	if (site->stub)
		return KPMC_FRAME_STUB;
	return cpu->profile->stream ? KPMC_FRAME_STREAMED : 0;
}

struct kpmc_admission kpmc_admit(struct kpmc_cpu *cpu, const struct kpmc_context *context,
				 const struct kpmc_site *site, enum kpmc_level level,
				 struct kpmc_caller caller)
{
	bool wanted = kpmc_is_wanted(site, level), needs_placeholder;

	if (wanted && is_due(cpu, site))
		return (struct kpmc_admission){ row_for(cpu, site, level, caller),
						flags_for(cpu, site) };

	/* With no frame, this span's end would close another span, or count as a stray. */
	needs_placeholder = site->pairing == KPMC_PAIR_LATEST &&
		      (wanted || context->top || cpu->profile->filter.on_cpus);
	return (struct kpmc_admission){
		.row = kpmc_leaf_stub(cpu->profile)->row,
		.flags = needs_placeholder ? KPMC_FRAME_PLACEHOLDER : KPMC_NO_FRAME,
	};
}
