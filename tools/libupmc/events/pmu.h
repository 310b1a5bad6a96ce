/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The PMUs that sysfs shows. */
#ifndef UPMC_EVENTS_PMU_H
#define UPMC_EVENTS_PMU_H

#include <limits.h>
#include <upmc.h>

#include "common/port.h"

#define UPMC_PMU_DIR "/bus/event_source/devices"

struct upmc_pmu {
	char *dir;		/* NULL for a bare type number */
	const char *name;
	char *cpus;		/* of a core type, or an uncore PMU's cpumask; or NULL */
	uint32_t type;
	bool is_core;
};

/* Start with zeroes. */
struct upmc_pmus {
	struct upmc_pmu *all;
	unsigned int nr;
	unsigned int nr_cores;
	bool loaded;
};

#define upmc_for_each_pmu(pmus, pmu)				\
	for (const struct upmc_pmu *(pmu) = (pmus)->all;	\
	     (pmu) && (pmu) < (pmus)->all + (pmus)->nr; (pmu)++)

/* Does nothing the second time. */
int upmc_pmus_load(struct upmc_pmus *pmus);
void upmc_pmus_free(struct upmc_pmus *pmus);

const struct upmc_pmu *upmc_pmu_by_type(const struct upmc_pmus *pmus, uint32_t type);
/* NULL if there is none, or several. */
const struct upmc_pmu *upmc_only_core_pmu(const struct upmc_pmus *pmus);
/* Whether the name or glob that a user wrote stands for @pmu. */
bool upmc_pmu_matches(const struct upmc_pmus *pmus, const struct upmc_pmu *pmu, const char *name);

/*
 * Reads the file @name, in any letter case, of the PMU's folder @kind: "format"
 * or "events". Writes its own spelling back to @name.
 */
bool upmc_pmu_read(const struct upmc_pmu *pmu, const char *kind, char *name, char *text,
		   size_t size);
/* Calls @fn with each name in that folder. */
int upmc_pmu_walk(const struct upmc_pmu *pmu, const char *kind, upmc_event_fn fn, void *data);

/* Whether the machine has a hardware PMU at all. */
bool upmc_has_core_pmu(void);

#endif
