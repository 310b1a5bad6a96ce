// SPDX-License-Identifier: GPL-2.0-only
/* A PMU can be unregistered while it has events. */
#include <linux/perf_event.h>

static_assert(PERF_EVENT_STATE_REVOKED < PERF_EVENT_STATE_OFF);
