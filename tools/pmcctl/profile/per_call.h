/* SPDX-License-Identifier: GPL-2.0-only */
/* --per-call: prints a profile's calls one by one, as their records come from the module. */
#ifndef PMCCTL_PROFILE_PER_CALL_H
#define PMCCTL_PROFILE_PER_CALL_H

#include "print/calls.h"
#include "print/output.h"
#include "run/records.h"

/* Start with zeroes. */
struct per_call {
	struct records records;
	struct output *output;		/* while it is open */
	struct results results;
	struct call_printer printer;
};

/* These print any error, and return an exit status. They are called in this order. */

/* Before the profile is opened. */
int per_call_open(struct per_call *per_call, struct upmc_device *device, uint64_t buffer_bytes);
/* Before the profile starts. */
int per_call_begin(struct per_call *per_call, struct upmc_profile *profile,
		   const struct call_format *format, struct output *output);
/* After each batch of records, so that the reader of a pipe sees the rows so far. */
int per_call_flush(struct per_call *per_call);
/* After the profile has stopped. */
int per_call_end(struct per_call *per_call, struct upmc_profile *profile);

/* If per_call_end() was not reached, a file of -o keeps its old contents. */
void per_call_free(struct per_call *per_call);

#endif
