/* SPDX-License-Identifier: GPL-2.0-only */
/* Taking the module's records as they come. */
#ifndef PMCCTL_RUN_RECORDS_H
#define PMCCTL_RUN_RECORDS_H

#include <upmc_stream.h>

#include "cli/command.h"

struct drain {
	struct upmc_stream *stream;
	/* Returns non-zero if it cannot go on. */
	int (*take)(const struct kpmc_record *record, void *data);
	void *data;
	uint64_t nr_taken;
	uint64_t nr_lost;
	bool has_more;
	bool has_failed;
};

/* These complain, and return an exit status. */
int drain_open(struct drain *drain, struct upmc_device *device, const struct options *options);
/* Not all, so that a flood cannot keep us from our signals. */
int drain_some(struct drain *drain);
/* Once the writers have stopped: takes the rest, and checks that every record is accounted for. */
int drain_all(struct drain *drain);

/* @what is the records' name, in the plural. */
void drain_warn_of_loss(const struct drain *drain, const char *what, const char *remedy);

#endif
