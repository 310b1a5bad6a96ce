/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COUNTER_OPEN_H
#define KPMC_COUNTER_OPEN_H

#include "set.h"

struct kpmc_request {
	const char *name;			/* NULL to have one made up */
	const struct kpmc_event *events;
	unsigned int nr_events;
	/* A CPU that cannot count an event tries those of these that have the same label. */
	const struct kpmc_event *alternatives;
	unsigned int nr_alternatives;
	struct kpmc_opts opts;
	enum kpmc_owner owner;
	const struct file *file;
	struct kpmc_sampling *sampling;
	/*
	 * Another set, or NULL. If the new set can be multiplexed, the other's hardware
	 * events pause from the new set's start until its close.
	 */
	struct kpmc_set *displaces;
	bool hidden;				/* its name is taken, but lookups do not find it */
};

/*
 * Whether a close must wait for handlers that may be inside kpmc_read(). That of a set with
 * a handle always does.
 */
enum kpmc_when {
	KPMC_AT_ONCE,
	KPMC_AFTER_READERS,
};

/* Returns a reference for the caller. The registry keeps another until the close. */
struct kpmc_set *kpmc_set_open(const struct kpmc_request *request, struct kpmc_culprit *culprit);
/* Returns -ENOENT if someone else closed it first. */
int kpmc_set_close(struct kpmc_set *set, enum kpmc_when when);

#endif
