/* SPDX-License-Identifier: GPL-2.0-only */
/* Taking the module's records as they come. */
#ifndef PMCCTL_RUN_RECORDS_H
#define PMCCTL_RUN_RECORDS_H

#include <stdbool.h>
#include <upmc_stream.h>

struct records {
	struct upmc_stream *stream;
	/* Returns non-zero if it cannot go on. */
	int (*handle)(const struct kpmc_record *record, void *data);
	void *data;
	uint64_t nr_read;
	uint64_t nr_lost;
	bool has_more;
	bool has_failed;
};

/* These complain, and return an exit status. */
int records_open(struct records *records, struct upmc_device *device,
		 uint64_t buffer_bytes);
/* Not all, so that a flood cannot keep us from our signals. */
int records_read_batch(struct records *records);
/* Once the writers have stopped: takes the rest, and checks that every record is accounted for. */
int records_read_all(struct records *records);

/* @what is the records' name, in the plural. */
void records_warn_of_loss(const struct records *records, const char *what, const char *remedy);

#endif
