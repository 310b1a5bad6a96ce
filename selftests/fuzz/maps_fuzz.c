// SPDX-License-Identifier: GPL-2.0-only
/* /proc/PID/maps, in which a process chooses the paths. */
#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "sample/maps.h"
#include "sandbox.h"

void set_up(void)
{
	put_testlib("/lib.so");
}

void fuzz(char *data, size_t size)
{
	struct maps maps = {};

	put_file("/proc/1/maps", data, size);
	/* Around the start of each line's mapping. */
	for (char *line = data; *line; line += strcspn(line, "\n"), line += !!*line) {
		for (int step = -1; step <= 1; step++) {
			uint64_t address = strtoull(line, NULL, 16) + (uint64_t)step;
			struct user_place place = maps_find(&maps, 1, address);

			EXPECT(place.file || !place.function, line);
			EXPECT(!place.file || (strchr("/[", *place.file) && *place.file), line);
			EXPECT(!place.file || !strchr(place.file, '\n'), line);
		}
	}
	maps_close(&maps);
}
