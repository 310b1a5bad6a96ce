/* SPDX-License-Identifier: GPL-2.0-only */
/* A profile's calls, written out one by one as they come. */
#ifndef PMCCTL_PRINT_CALLS_H
#define PMCCTL_PRINT_CALLS_H

#include "model/results.h"
#include "output.h"
#include "run/records.h"

/* Threads whose names are kept spelled out. Others take their places. */
#define NR_SEEN 1024

struct seen_thread {
	uint32_t pid, tid;
	char comm[16];
	char *escaped;		/* for the format; NULL in an empty place */
};

struct rows {
	struct records records;
	struct output *output;
	const struct row_format *format;
	struct results results;		/* as before the first call: for the names */
	char **functions;		/* by target, spelled for the format */
	char *events[KPMC_MAX_EVENTS];	/* likewise */
	int name_width;
	struct seen_thread seen[NR_SEEN];
	uint64_t nr_written;
};

/* One call, ready to print. */
struct call {
	const struct kpmc_record *record;
	const struct seen_thread *thread;
	bool is_new_thread;		/* or has a new name */
	const char *function;
	uint64_t costs[KPMC_MAX_EVENTS];
};

/* The clock that an NMI can read may step back by a few nanoseconds. */
static inline uint64_t duration_ns(const struct kpmc_record *record)
{
	uint64_t began_ns = record->call.began_ns;

	return record->time_ns > began_ns ? record->time_ns - began_ns : 0;
}

struct row_format {
	/* A printable name, as the format writes it. To be freed. */
	char *(*escape)(const char *text);
	void (*begin)(FILE *out, const struct rows *rows);
	void (*row)(FILE *out, const struct rows *rows, const struct call *call);
	/* @final is the summary of the whole run. */
	void (*end)(FILE *out, const struct rows *rows, const struct results *final);
};

/* Those of a record's flags that cast doubt on its costs. */
extern const struct note call_notes[];

extern const struct row_format table_rows, csv_rows, json_rows, trace_rows;

/* These complain, and return an exit status. The first comes before the profile is opened. */
int rows_open(struct rows *rows, struct upmc_device *device, const struct options *options);
int rows_begin(struct rows *rows, struct upmc_profile *profile, const struct options *options,
	       struct output *output);
/* Lets whoever reads a pipe see the rows so far. */
int rows_flush(void *rows);
/* After the profile has stopped. */
int rows_end(struct rows *rows, struct upmc_profile *profile);
/* Gives up an output that has not been ended. */
void rows_free(struct rows *rows);

#endif
