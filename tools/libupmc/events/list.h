/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The events that a list has come to. */
#ifndef UPMC_EVENTS_LIST_H
#define UPMC_EVENTS_LIST_H

#include <upmc.h>

#include "common/port.h"

/* An event and its strings. */
struct upmc_entry {
	struct upmc_event event;
	char name[KPMC_LABEL_SIZE];
	char item_name[KPMC_LABEL_SIZE];
	char unit[32];
	char cpus[];
};

struct upmc_events {
	struct upmc_entry *entries[UPMC_MAX_LIST];
	unsigned int nr;
};

/* Appends a copy of @draft. @cpus may be NULL. */
int upmc_events_add(struct upmc_events *events, const struct upmc_entry *draft, const char *cpus);

/* Fills one of an entry's names, if it fits and is one word. */
__attribute__((format(printf, 2, 3)))
int upmc_set_name_field(char *field, const char *format, ...);

/* The event as the module takes it. */
struct kpmc_event upmc_event_for_module(const struct upmc_event *event);

#endif
