// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opening and closing counters. */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "error.h"
#include "events/parse.h"
#include "group_set.h"
#include "opts.h"
#include "private.h"

#define KNOWN_FLAGS	(UPMC_COUNTER_STOPPED | UPMC_COUNTER_INHERIT | UPMC_COUNTER_SYSCALL)
#define MIN_OPTS_SIZE	UPMC_END_OF(struct upmc_opts, period)

void upmc_counter_close(struct upmc_counter *counter)
{
	int saved_errno = errno;

	if (!counter)
		return;
	for (unsigned int i = 0; counter->slots && i < counter->nr_items; i++)
		if (counter->slots[i].page)
			munmap((void *)counter->slots[i].page, (size_t)getpagesize());
	/*
	 * A forked child's copies of the descriptors would keep the events counting and
	 * signalling.
	 */
	if (counter->slots && counter->slots[0].owner)
		upmc_counter_stop(counter);
	while (counter->nr_parts)
		close(counter->parts[--counter->nr_parts].fd);
	upmc_private_free(counter->slots, counter->nr_items * sizeof(*counter->slots));
	upmc_events_free(counter->events);
	free(counter->items);
	free(counter->sets);
	free(counter->parts);
	free(counter);
	errno = saved_errno;
}

static bool same_group_set(const struct upmc_event *a, const struct upmc_event *b)
{
	return a->group ? a->group == b->group : a->item == b->item;
}

static int open_group_sets(const struct upmc_opening *opening)
{
	struct upmc_counter *counter = opening->counter;
	struct upmc_entry *const *entries = counter->events->entries;
	unsigned int nr = counter->events->nr, first = 0;

	counter->nr_items = entries[nr - 1]->event.item + 1;
	counter->items = calloc(counter->nr_items, sizeof(*counter->items));
	counter->sets = calloc(counter->nr_items, sizeof(*counter->sets));
	if (!counter->items || !counter->sets)
		return upmc_no_memory();
	counter->slots = upmc_private_alloc(counter->nr_items * sizeof(*counter->slots));
	if (!counter->slots)
		return -errno;
	for (unsigned int i = 0; i < counter->nr_items; i++)
		counter->slots[i].owner = UPMC_NOBODY;

	for (unsigned int end = 1; end <= nr; end++) {
		int err;

		if (end < nr && same_group_set(&entries[first]->event, &entries[end]->event))
			continue;
		err = upmc_open_group_set(opening, first, end);
		if (err)
			return err;
		first = end;
	}
	return 0;
}

/* Takes over @events, which may be NULL after a failure. */
static struct upmc_counter *open_counter(struct upmc_opening *opening, struct upmc_events *events)
{
	struct upmc_counter *counter = events ? calloc(1, sizeof(*counter)) : NULL;

	if (!counter) {
		if (events)
			upmc_no_memory();
		upmc_events_free(events);
		return NULL;
	}
	counter->events = events;
	counter->inherits = opening->opts.flags & UPMC_COUNTER_INHERIT;
	counter->stopped = true;
	opening->counter = counter;
	if (!open_group_sets(opening) &&
	    ((opening->opts.flags & UPMC_COUNTER_STOPPED) || !upmc_counter_start(counter)))
		return counter;
	upmc_counter_close(counter);
	return NULL;
}

static int take_opts(struct upmc_opts *ours, const struct upmc_opts *theirs)
{
	return upmc_copy_opts(ours, sizeof(*ours), MIN_OPTS_SIZE, theirs) ?:
	       upmc_check_flags(ours->flags, KNOWN_FLAGS) ?: upmc_check_task(ours->tid);
}

struct upmc_counter *upmc_counter_open(const char *events, const struct upmc_opts *opts)
{
	struct upmc_opening opening = {};

	if (take_opts(&opening.opts, opts))
		return NULL;
	return open_counter(&opening, upmc_events_parse(events));
}

static int copy_attrs(struct perf_event_attr *ours, const void *theirs, unsigned int nr,
		      size_t size)
{
	const unsigned char *bytes = theirs;

	if (!theirs || !nr || size < PERF_ATTR_SIZE_VER0)
		return upmc_fail(EINVAL, "a counter needs a perf_event_attr, and the size of one");
	if (nr > UPMC_MAX_GROUP)
		return upmc_fail_group_size();
	for (unsigned int i = 0; i < nr; i++, bytes += size) {
		for (size_t at = sizeof(*ours); at < size; at++)
			if (bytes[at])
				return upmc_fail(E2BIG, "a field of perf_event_attr is %s",
						 "newer than libupmc " PMC_VERSION);
		memset(&ours[i], 0, sizeof(*ours));
		memcpy(&ours[i], bytes, MIN(size, sizeof(*ours)));
		ours[i].size = sizeof(*ours);
	}
	return 0;
}

struct upmc_counter *upmc_counter_open_attrs(const struct perf_event_attr *attrs, unsigned int nr,
					     size_t size, const struct upmc_opts *opts)
{
	struct perf_event_attr ours[UPMC_MAX_GROUP] = {};
	struct upmc_opening opening = { .attrs = ours };

	if (take_opts(&opening.opts, opts) || copy_attrs(ours, attrs, nr, size))
		return NULL;
	if (ours[0].disabled)
		opening.opts.flags |= UPMC_COUNTER_STOPPED;
	if (ours[0].inherit)
		opening.opts.flags |= UPMC_COUNTER_INHERIT;
	return open_counter(&opening, upmc_events_of_attrs(ours, nr));
}

unsigned int upmc_counter_nr_events(const struct upmc_counter *counter)
{
	return counter->nr_items;
}

const char *upmc_counter_event_name(const struct upmc_counter *counter, unsigned int index)
{
	return index < counter->nr_items ? counter->items[index].event->item_name : NULL;
}
