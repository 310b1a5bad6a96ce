// SPDX-License-Identifier: GPL-2.0-only
/* A core type's PMU says which CPUs are not its own. */
#include <linux/perf_event.h>

static_assert(sizeof_field(struct pmu, filter));
