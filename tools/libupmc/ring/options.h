/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_RING_OPTIONS_H
#define UPMC_RING_OPTIONS_H

#include <upmc.h>

/* Checks the caller's options, and fills in the defaults: exactly one of period and frequency. */
int upmc_ring_take_opts(struct upmc_ring_opts *ours, const struct upmc_ring_opts *theirs,
			const struct upmc_events *events);

#endif
