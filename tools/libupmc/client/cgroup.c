// SPDX-License-Identifier: LGPL-2.1-or-later
#include <limits.h>
#include <linux/magic.h>
#include <mntent.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "cgroup.h"
#include "common/port.h"
#include "error.h"

/* On a 64-bit kernel, a cgroup's id is its directory's inode number. */
static bool id_of(const char *path, __u64 *id)
{
	struct statfs file_system;
	struct stat status;

	if (statfs(path, &file_system) || file_system.f_type != CGROUP2_SUPER_MAGIC ||
	    stat(path, &status) || !S_ISDIR(status.st_mode))
		return false;
	*id = status.st_ino;
	return true;
}

static bool below_mount(const char *path, char *full, size_t size)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char strings[2 * PATH_MAX];
	struct mntent entry;
	bool found = false;

	if (!mounts)
		return false;
	while (!found && getmntent_r(mounts, &entry, strings, sizeof(strings)))
		found = !strcmp(entry.mnt_type, "cgroup2");
	endmntent(mounts);
	if (found)
		snprintf(full, size, "%s/%s", entry.mnt_dir, path);
	return found;
}

int upmc_cgroup_id(const char *path, __u64 *id)
{
	char full[2 * PATH_MAX];

	if (id_of(path, id))
		return 0;
	if (!below_mount(path, full, sizeof(full)))
		return upmc_fail(ENOENT, "cannot find the cgroup '%.*s': %s", UPMC_QUOTE_MAX, path,
				 "no cgroup2 file system is mounted, and version 1 will not do");
	if (*path && id_of(full, id))
		return 0;
	return upmc_fail(ENOENT, "there is no cgroup '%.*s': /proc/PID/cgroup shows a task's",
			 UPMC_QUOTE_MAX, path);
}
