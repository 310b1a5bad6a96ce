// SPDX-License-Identifier: GPL-2.0-only
/* Shows that --with builds programs against libupmc. */
#include <stdio.h>
#include <upmc.h>

int main(void)
{
	struct upmc_device *device = upmc_device_open();

	puts(device ? "yes" : "no");
	upmc_device_close(device);
	return 0;
}
