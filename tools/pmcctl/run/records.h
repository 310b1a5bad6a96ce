/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a stream of the module's records, and accounting for those that were lost. */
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

/* These print any error, and return an exit status. */
int records_open(struct records *records, struct upmc_device *device,
		 uint64_t buffer_bytes);
/* Reads a limited number, so that a flood of records cannot keep signals from being handled. */
int records_read_batch(struct records *records);
/* Once the writers have stopped, reads the rest and checks that none is unaccounted for. */
int records_read_all(struct records *records);

/* @what is the records' name, in the plural. */
void records_warn_of_loss(const struct records *records, const char *what, const char *remedy);

#endif
