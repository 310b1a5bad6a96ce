/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_LIST_RESOLVE_H
#define PMCCTL_LIST_RESOLVE_H

/* A line for each event of @list, in the words of perf_event_attr. Returns an exit status. */
int print_resolved(const char *list);

#endif
