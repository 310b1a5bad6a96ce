/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The records that we ask the kernel for, and their layout. */
#ifndef UPMC_RING_RECORD_H
#define UPMC_RING_RECORD_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <upmc.h>

/* Sets the fields of @attr that shape records. Its period or frequency is set already. */
void upmc_record_request(struct perf_event_attr *attr, bool callchain);

/* Where in the record its time is; or -EBADMSG. */
int upmc_record_time_offset(const struct perf_event_header *header);

/* @record points into @words, which this may change. */
int upmc_record_decode(const struct perf_event_attr *attr, uint64_t *words,
		       struct upmc_record *record);

/* Returns -EBADMSG. */
int upmc_fail_record(const struct perf_event_header *header);

#endif
