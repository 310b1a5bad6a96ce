/* SPDX-License-Identifier: GPL-2.0-only */
/* Opening /dev/pmc, and finding out by trial which events this machine counts. */
#ifndef PMCCTL_RUN_DEVICE_H
#define PMCCTL_RUN_DEVICE_H

#include <stdbool.h>
#include <upmc.h>

#include "cli/command.h"

/* Prints the reason and returns NULL if it fails. It also notes a module of another release. */
struct upmc_device *open_device(void);
/* Calls @fn while the device is open, and returns an exit status. */
int with_device(int (*fn)(struct upmc_device *device, const struct args *args),
		const struct args *args);

/* For choosing a default event. Returns false only if the machine lacks @event. */
bool can_count(struct upmc_device *device, const char *event);

/*
 * Calls @visit for @name if it can be counted, or else for each core type's event that
 * can. Returns 0, or the library's error if there is no telling.
 */
int visit_countable(struct upmc_device *device, const char *name, const char *kind,
		    upmc_event_fn visit, void *data);

#endif
