/* SPDX-License-Identifier: GPL-2.0-only */
/* A fixture, "ticks", whose tests run once for each way of counting and reading. */
#ifndef SELFTESTS_SOURCES_H
#define SELFTESTS_SOURCES_H

#include "harness.h"
#include "helpers.h"

#define DIRECT_PARAMETER "/sys/module/kpmc/parameters/direct"

FIXTURE(ticks) {
	struct kpmc_event event;
};

FIXTURE_VARIANT(ticks) {
	enum source source;
	enum kpmc_path path;
};

FIXTURE_VARIANT_ADD(ticks, tracepoint) { SOURCE_TRACEPOINT, KPMC_PATH_MEMORY };
FIXTURE_VARIANT_ADD(ticks, fixture_pmu) { SOURCE_FIXTURE_PMU, KPMC_PATH_DRIVER };
FIXTURE_VARIANT_ADD(ticks, r0) { SOURCE_R0, KPMC_PATH_DIRECT };
FIXTURE_VARIANT_ADD(ticks, r0_by_driver) { SOURCE_R0, KPMC_PATH_DRIVER };

FIXTURE_SETUP(ticks)
{
	if (variant->source == SOURCE_R0 && !has_pmu())
		SKIP(return, "no PMU");
	write_file(DIRECT_PARAMETER, variant->path == KPMC_PATH_DRIVER ? "0" : "1");
	self->event = tick_event(variant->source);
	bind_to_cpu(0);
}

FIXTURE_TEARDOWN(ticks)
{
	write_file(DIRECT_PARAMETER, "1");
	for (int cpu = 1; cpu < nr_cpus(); cpu++)
		set_online(cpu, true);
}

#endif
