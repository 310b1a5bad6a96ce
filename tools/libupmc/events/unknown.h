/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Messages with the nearest names. These return a negative errno. */
#ifndef UPMC_EVENTS_UNKNOWN_H
#define UPMC_EVENTS_UNKNOWN_H

#include "pmu.h"

int upmc_unknown_event(const struct upmc_pmus *pmus, const char *name);
int upmc_unknown_pmu(const struct upmc_pmus *pmus, const char *name);

#endif
