// SPDX-License-Identifier: LGPL-2.1-or-later
/* From the user functions of a profile to their breakpoints. */
#include "error.h"
#include "points.h"

#ifdef __aarch64__
#define IS_ARM64 true
#else
#define IS_ARM64 false
#endif

struct search {
	struct upmc_points *points;
	struct upmc_binary binary;	/* of the last target */
	int binary_error;
	bool has_switches;
};

static int refuse(const struct kpmc_target *target, int err, const char *why)
{
	if (err == -ENOMEM)
		return upmc_no_memory();
	return upmc_fail(-err, "cannot probe '%.*s' in %.*s: %s", UPMC_QUOTE_MAX, target->name,
			 UPMC_QUOTE_MAX, target->place, why);
}

static int add_target(struct search *search, const struct kpmc_target *target, unsigned int index)
{
	const char *why = NULL;
	int err;

	if (!search->binary.elf || search->binary.fd != target->fd) {
		upmc_binary_close(&search->binary);
		search->binary_error = upmc_binary_open(&search->binary, target->fd);
		search->has_switches = false;
	}
	if (search->binary_error == -EBADF)
		return refuse(target, -EBADF, "its descriptor is not a regular file's");
	if (search->binary_error || search->binary.is_arm64 != IS_ARM64)
		return refuse(target, search->binary_error ?: -ENOEXEC,
			      "it is not built for this machine's 64-bit architecture");
	err = upmc_find_points(&search->binary, target->address, index, search->points, &why);
	if (!err && !search->has_switches) {
		err = upmc_find_switches(&search->binary, index, search->points);
		search->has_switches = true;
	}
	return err ? refuse(target, err, why) : 0;
}

int upmc_collect_points(const struct kpmc_target *targets, unsigned int nr, size_t size,
			struct upmc_points *points)
{
	struct search search = { .points = points };
	int err = upmc_load_code_libraries();
	unsigned int nr_refused = 0;

	for (unsigned int i = 0; !err && i < nr; i++) {
		const struct kpmc_target *target = (const void *)((const char *)targets + i * size);

		if (target->kind == KPMC_TARGET_USER)
			err = add_target(&search, target, i);
		if (err && err != -ENOMEM && (target->flags & KPMC_TARGET_OPTIONAL) &&
		    ++nr_refused < nr)
			err = 0;
	}
	upmc_binary_close(&search.binary);
	if (!err && points->nr > KPMC_MAX_POINTS)
		return upmc_fail(E2BIG, "%zu entries and exits are too many: the limit is %d, %s",
				 points->nr, KPMC_MAX_POINTS, "so name fewer functions");
	return err;
}
