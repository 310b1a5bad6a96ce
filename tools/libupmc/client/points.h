/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_CLIENT_POINTS_H
#define UPMC_CLIENT_POINTS_H

#include "code/exits.h"

/*
 * Adds the points of the user functions among @targets, and returns 0 or an error with a
 * message. An optional one that cannot be probed gets none. Free the array either way.
 */
int upmc_collect_points(const struct kpmc_target *targets, unsigned int nr, size_t size,
			struct upmc_points *points);

#endif
