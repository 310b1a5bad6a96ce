/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* perf_event_open(2), and its errors in words. */
#ifndef UPMC_PERF_H
#define UPMC_PERF_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <upmc.h>

/* What an event is opened on. */
struct upmc_scope {
	pid_t tid;	/* 0 for the caller, or -1 for any */
	int cpu;	/* or -1 for any */
};

/* Returns a close-on-exec descriptor or a negative errno, and sets no message. */
int upmc_perf_open(struct perf_event_attr *attr, pid_t tid, int cpu, int leader);

/* Sets @attr to @event, in user mode if it has no mode and can happen there. */
void upmc_perf_describe(const struct upmc_event *event, struct perf_event_attr *attr);

/*
 * Opens @attr with a message on failure. If it came from upmc_perf_describe(),
 * set @may_adapt: a default that the PMU refuses is then given up.
 */
int upmc_perf_open_event(const struct upmc_event *event, struct perf_event_attr *attr,
			 bool may_adapt, struct upmc_scope scope, int leader);

int upmc_check_period(uint64_t period);
/* Intel's shares of the event slots, which the kernel refuses outside its group. */
bool upmc_is_topdown_metric(uint32_t type, uint64_t config);

int upmc_explain_no_pmu(const char *name);

#endif
