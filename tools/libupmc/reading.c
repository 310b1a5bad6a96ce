// SPDX-License-Identifier: LGPL-2.1-or-later
#include <upmc.h>

#include "common/names.h"

uint64_t upmc_reading_estimate(const struct upmc_reading *reading)
{
	__uint128_t scaled;

	if (!reading->running_ns || reading->running_ns >= reading->enabled_ns)
		return reading->count;
	scaled = (__uint128_t)reading->count * reading->enabled_ns / reading->running_ns;
	return scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}

const char *upmc_state_name(unsigned int state)
{
	return kpmc_state_name(state);
}
