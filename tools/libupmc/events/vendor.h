/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_EVENTS_VENDOR_H
#define UPMC_EVENTS_VENDOR_H

#include <stdbool.h>
#include <upmc.h>

/*
 * Sets the numbers of @event, and any modes that @name gives, as libpfm4 has them.
 * -ENOENT, with no message, means that it is missing or does not know the event.
 */
int upmc_encode_vendor(const char *name, struct upmc_event *event);
/* After that has succeeded: on each core PMU that has @name, in turn. Start with *@next 0. */
bool upmc_encode_on_next_core(const char *name, int *next, struct upmc_event *event);

bool upmc_has_libpfm(void);

#endif
