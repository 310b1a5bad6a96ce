/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_THRESHOLDS_H
#define UPMC_THRESHOLDS_H

#include <linux/kpmc.h>
#include <stdint.h>

/*
 * Parses "EVENT=N,..." into a threshold for each of @events. An event that the list leaves out
 * gets one that no cost can exceed.
 */
int upmc_parse_thresholds(const char *list, const struct kpmc_event *events, unsigned int nr,
			  uint64_t *above);

#endif
