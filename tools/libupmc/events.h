/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_EVENTS_H
#define UPMC_EVENTS_H

#include <linux/kpmc.h>

/* Fills up to KPMC_MAX_EVENTS of @events, and returns how many. */
int upmc_parse_events(const char *list, struct kpmc_event *events);

#endif
