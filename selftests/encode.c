// SPDX-License-Identifier: GPL-2.0-only
/* Prints the type and config that an event's name stands for. */
#include <stdio.h>

#include "tools/libupmc/events.h"

int main(int argc, char **argv)
{
	struct kpmc_event events[KPMC_MAX_EVENTS];

	if (argc != 2 || upmc_parse_events(argv[1], events) != 1)
		return 1;
	printf("%u %#llx\n", events[0].type, events[0].config);
	return 0;
}
