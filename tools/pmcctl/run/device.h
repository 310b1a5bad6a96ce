/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether this machine counts an event, found by trying. */
#ifndef PMCCTL_RUN_DEVICE_H
#define PMCCTL_RUN_DEVICE_H

#include <stdbool.h>
#include <upmc.h>

/* For choosing a default: false only if the machine lacks it. */
bool can_count(struct upmc_device *device, const char *event);

/*
 * Calls @visit for @name if it can be counted, or else for each core type's event that
 * can. Returns 0, or the library's error if there is no telling.
 */
int visit_countable(struct upmc_device *device, const char *name, const char *kind,
		    upmc_event_fn visit, void *data);

#endif
