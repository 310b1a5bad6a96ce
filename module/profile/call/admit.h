/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether a call is measured, and in which row. For sites that are selective. */
#ifndef KPMC_PROFILE_CALL_ADMIT_H
#define KPMC_PROFILE_CALL_ADMIT_H

#include "profile/state/row.h"

struct kpmc_admission {
	u32 row;
	u32 flags;		/* its frame's; or KPMC_NO_FRAME */
};

#define KPMC_NO_FRAME U32_MAX

/* Whether @site->every passes over this call. It may be asked again about one that it does not. */
static __always_inline bool kpmc_counts_down(struct kpmc_cpu *cpu, const struct kpmc_site *site)
{
	struct kpmc_row *row = kpmc_site_row(cpu, site);
	u32 countdown = READ_ONCE(row->countdown);

	if (!countdown)
		return false;
	WRITE_ONCE(row->countdown, countdown - 1);
	return true;
}

static __always_inline void kpmc_rewind(struct kpmc_cpu *cpu, const struct kpmc_site *site)
{
	kpmc_site_row(cpu, site)->countdown = site->every - 1;
}

/* @level is the hook's. */
enum kpmc_level kpmc_level_of(const struct kpmc_site *site, enum kpmc_level level);
bool kpmc_is_wanted(const struct kpmc_site *site, enum kpmc_level level);
struct kpmc_admission kpmc_admit(struct kpmc_cpu *cpu, const struct kpmc_context *context,
				 const struct kpmc_site *site, enum kpmc_level level,
				 struct kpmc_caller caller);

#endif
