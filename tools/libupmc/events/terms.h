/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What stands between the slashes. */
#ifndef UPMC_EVENTS_TERMS_H
#define UPMC_EVENTS_TERMS_H

#include "list.h"
#include "pmu.h"

/*
 * Sets @draft from @terms: first from any event that they name, then from their
 * values. It gets a name only from "name=". @pmu may be NULL. -ENOENT means that
 * @pmu does not know a term.
 */
int upmc_apply_terms(struct upmc_entry *draft, const struct upmc_pmus *pmus,
		     const struct upmc_pmu *pmu, const char *terms);

/* Sets @draft from the PMU's event @name, whose parameters @terms must give. */
int upmc_apply_alias(struct upmc_entry *draft, const struct upmc_pmu *pmu, char *name,
		     const char *terms);

/* Sets @draft to a generic, cache or raw event, as the core PMU @pmu counts it. */
int upmc_apply_generic(struct upmc_entry *draft, const struct upmc_pmus *pmus,
		       const struct upmc_pmu *pmu, const struct kpmc_event *generic);

#endif
