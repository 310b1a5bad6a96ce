// SPDX-License-Identifier: GPL-2.0-only
#include "admit.h"
#include "profile/calibrate.h"

/* A span opens no context of its own, and has its level in its mark. */
enum kpmc_level kpmc_level_of(const struct kpmc_site *site, enum kpmc_level level)
{
	if (site->pairing == KPMC_PAIR_LATEST)
		level = kpmc_level(preempt_count());
	return level == KPMC_LEVEL_TASK && kpmc_in_task_softirq(current) ? KPMC_LEVEL_SOFTIRQ :
									   level;
}

bool kpmc_is_wanted(const struct kpmc_site *site, enum kpmc_level level)
{
	if (site->specimen)
		return kpmc_is_calibrating(site->profile);
	return kpmc_filter_passes(&site->profile->filter,
				  kpmc_level_of(site, level) == KPMC_LEVEL_TASK);
}

static bool is_due(struct kpmc_cpu *cpu, const struct kpmc_site *site)
{
	/* The two specimens share a row. */
	if (site->every == 1)
		return true;
	if (kpmc_counts_down(cpu, site))
		return false;
	kpmc_rewind(cpu, site);
	return true;
}

static u32 row_for(struct kpmc_cpu *cpu, const struct kpmc_site *site, enum kpmc_level level,
		   struct kpmc_caller caller)
{
	struct kpmc_profile *profile = cpu->profile;
	int key = -1;

	if (!site->specimen && profile->keys.by != KPMC_BY_NOTHING)
		key = kpmc_key_find(&profile->keys, &cpu->key, site->row,
				    kpmc_level_of(site, level), caller);
	return key < 0 ? site->row : profile->nr_targets + key;
}

static u32 flags_for(const struct kpmc_cpu *cpu, const struct kpmc_site *site)
{
	if (site->specimen)
		return KPMC_FRAME_SPECIMEN;
	return cpu->profile->stream ? KPMC_FRAME_STREAMED : 0;
}

struct kpmc_admission kpmc_admit(struct kpmc_cpu *cpu, const struct kpmc_context *context,
				 const struct kpmc_site *site, enum kpmc_level level,
				 struct kpmc_caller caller)
{
	bool wanted = kpmc_is_wanted(site, level), needs_ghost;

	if (wanted && is_due(cpu, site))
		return (struct kpmc_admission){ row_for(cpu, site, level, caller),
						flags_for(cpu, site) };

	/* Its end could be taken for another span's, or be reported as a stray. */
	needs_ghost = site->pairing == KPMC_PAIR_LATEST &&
		      (wanted || context->top || cpu->profile->filter.on_cpus);
	return (struct kpmc_admission){ kpmc_leaf_specimen(cpu->profile)->row,
					needs_ghost ? KPMC_FRAME_GHOST : KPMC_NO_FRAME };
}
