/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_EVENTS_TRACEPOINT_H
#define UPMC_EVENTS_TRACEPOINT_H

#include <stdbool.h>
#include <stdint.h>

/* Whether tracefs can be read, and has the subsystem that @text starts with. */
bool upmc_has_subsystem(const char *text);

/*
 * Calls @fn for each that "subsystem:name" stands for: a name in any letter case,
 * or a glob. Returns 0, what @fn failed with, or -ENOENT with the nearest names.
 */
typedef int (*upmc_tracepoint_fn)(const char *name, uint64_t id, void *data);
int upmc_match_tracepoints(const char *text, upmc_tracepoint_fn fn, void *data);

#endif
