// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <limits.h>
#include <string.h>

#include "error.h"
#include "opts.h"

int upmc_copy_opts(void *ours, size_t size, size_t min_size, const void *theirs)
{
	const unsigned char *bytes = theirs;
	uint32_t their_size;

	memset(ours, 0, size);
	if (!theirs)
		return 0;
	memcpy(&their_size, theirs, sizeof(their_size));
	if (their_size < min_size)
		return upmc_fail(EINVAL, "the options are too short: set size to their sizeof");
	for (size_t i = size; i < their_size; i++)
		if (bytes[i])
			return upmc_fail(E2BIG, "an option is newer than libupmc " PMC_VERSION);
	memcpy(ours, theirs, their_size < size ? their_size : size);
	return 0;
}

int upmc_check_flags(uint32_t flags, uint32_t known)
{
	return flags & ~known ? upmc_fail(EINVAL, "unknown flags %#x", flags & ~known) : 0;
}

int upmc_check_task(int64_t id)
{
	if (id < 0 || id > INT_MAX)
		return upmc_fail(EINVAL, "%lld is not the id of a thread or process",
				 (long long)id);
	return 0;
}
