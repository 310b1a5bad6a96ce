/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_THRESHOLDS_H
#define UPMC_THRESHOLDS_H

#include <linux/kpmc.h>
#include <stdint.h>

/* From "EVENT=N,..." to one for each of @events. Those that it leaves out can never be passed. */
int upmc_parse_thresholds(const char *list, const struct kpmc_event *events, unsigned int nr,
			  uint64_t *above);

#endif
