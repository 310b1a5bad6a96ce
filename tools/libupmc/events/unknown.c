// SPDX-License-Identifier: LGPL-2.1-or-later
#include "common/names.h"
#include "error.h"
#include "perf.h"
#include "system.h"
#include "unknown.h"
#include "util/near.h"
#include "vendor.h"

static void offer_generic(struct upmc_near *near)
{
	const char *const *spelling;

	upmc_walk_generic_events(upmc_near_visit, near);
	for (unsigned int n = 0; (spelling = kpmc_nth_spellings(n)); n++)
		for (; *spelling; spelling++)
			upmc_near_offer(near, *spelling);
}

int upmc_unknown_event(const struct upmc_pmus *pmus, const char *name)
{
	struct upmc_near near = { .wanted = name };

	offer_generic(&near);
	upmc_for_each_pmu(pmus, pmu)
		upmc_pmu_walk(pmu, "events", upmc_near_visit, &near);
	upmc_walk_vendor_events(upmc_near_visit, &near);
	/* For a tracepoint without its subsystem. */
	if (!near.nr)
		upmc_walk_tracepoints(upmc_near_visit, &near);
	return upmc_fail(ENOENT, "unknown event '%.*s': %s%s'pmcctl list' shows %s%s",
			 UPMC_QUOTE_MAX, name, upmc_near_question(&near, ""), near.nr ? " " : "",
			 "what this machine counts",
			 upmc_has_libpfm() ? "" : "; vendors' names need libpfm4");
}

int upmc_unknown_pmu(const struct upmc_pmus *pmus, const char *name)
{
	struct upmc_near near = { .wanted = name };

	if (upmc_same_word(name, "cpu"))
		return upmc_explain_no_pmu("cpu/.../");
	upmc_for_each_pmu(pmus, pmu)
		upmc_near_offer(&near, pmu->name);
	offer_generic(&near);
	return upmc_fail(ENOENT, "unknown PMU '%.*s': %s", UPMC_QUOTE_MAX, name,
			 upmc_near_question(&near, "they are listed in /sys" UPMC_PMU_DIR));
}
