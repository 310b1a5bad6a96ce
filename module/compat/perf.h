/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COMPAT_PERF_H
#define KPMC_COMPAT_PERF_H

#include <linux/perf_event.h>

#include "compat/features.h"

/* No CPU has two PMUs for which this is not 0. */
static inline u32 kpmc_core_type(const struct pmu *pmu)
{
#ifdef KPMC_HAVE_PMU_FILTER
	return pmu->filter ? pmu->type : 0;
#else
	return 0;
#endif
}

/*
 * Newer kernels let a driver take its PMU away from events that exist, as when
 * a device is unbound. Such an event counts no more, and its pmu is NULL.
 */
#ifdef KPMC_HAVE_PMU_REVOCATION
static __always_inline bool kpmc_is_revoked(const struct perf_event *event)
{
	return READ_ONCE(event->state) == PERF_EVENT_STATE_REVOKED;
}

/* Revoking takes the context's mutex. Only a CPU's contexts trade events, and they never go. */
static inline void kpmc_pmu_hold(struct perf_event *event)
{
	for (;;) {
		struct perf_event_context *context = READ_ONCE(event->ctx);

		mutex_lock(&context->mutex);
		if (event->ctx == context)
			return;
		mutex_unlock(&context->mutex);
	}
}

static inline void kpmc_pmu_let_go(struct perf_event *event)
{
	mutex_unlock(&event->ctx->mutex);
}
#else
static __always_inline bool kpmc_is_revoked(const struct perf_event *event)
{
	return false;
}

static inline void kpmc_pmu_hold(struct perf_event *event)
{
}

static inline void kpmc_pmu_let_go(struct perf_event *event)
{
}
#endif

#endif
