// SPDX-License-Identifier: LGPL-2.1-or-later
#include <sys/param.h>
#include <unistd.h>

#include "error.h"
#include "totals.h"

uint64_t upmc_read_format(unsigned int nr_members)
{
	/* With PERF_FORMAT_GROUP the kernel allocates in each read, so use it only if needed. */
	return PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
	       (nr_members > 1 ? PERF_FORMAT_GROUP : 0);
}

int upmc_read_group(const struct upmc_part *leader, struct upmc_group_data *data)
{
	size_t size = offsetof(struct upmc_group_data, counts) +
		      (leader->nr_members > 1 ? leader->nr_members * sizeof(uint64_t) : 0);
	ssize_t got = TEMP_FAILURE_RETRY(read(leader->fd, data, size));

	if (!got)
		return -EBUSY;
	/* A child that inherited the group is half way through its exit. */
	if (got < 0 && errno == ECHILD)
		return upmc_fail(EAGAIN, "a child's copy of the group is changing: read again");
	if (got != (ssize_t)size)
		return upmc_fail(got < 0 ? errno : EIO, "cannot read the counter: %s",
				 got < 0 ? strerror(errno) : "its descriptor is another file's");
	if (leader->nr_members == 1)
		data->counts[0] = data->nr;
	return 0;
}

static const struct upmc_part *nth_part(const struct upmc_counter *counter,
					const struct upmc_group_set *set, unsigned int n,
					enum upmc_edge edge)
{
	return &counter->parts[set->first_part + (edge == UPMC_END ? set->nr_parts - 1 - n : n)];
}

static void add_times(struct upmc_reading *totals, const struct upmc_group_data *data,
		      enum upmc_overlap overlap)
{
	totals->running_ns += data->running_ns;
	if (overlap == UPMC_CONCURRENT)
		totals->enabled_ns += data->enabled_ns;
	else if (overlap == UPMC_SOME_CORE_TYPES)
		totals->enabled_ns = totals->running_ns;
	else if (totals->flags)
		totals->enabled_ns = MIN(totals->enabled_ns, data->enabled_ns);
	else
		totals->enabled_ns = data->enabled_ns;
	totals->flags = UPMC_READING_COUNTED;
}

int upmc_read_group_set(const struct upmc_counter *counter, const struct upmc_group_set *set,
			enum upmc_edge edge, struct upmc_reading *totals)
{
	memset(totals, 0, set->nr_items * sizeof(*totals));
	for (unsigned int n = 0; n < set->nr_parts; n++) {
		const struct upmc_part *leader = nth_part(counter, set, n, edge);
		struct upmc_group_data data;
		int err = leader->nr_members ? upmc_read_group(leader, &data) : 0;

		if (err && err != -EBUSY)
			return err;
		for (unsigned int i = 0; i < leader->nr_members; i++) {
			struct upmc_reading *item = &totals[leader[i].item - set->first_item];

			if (err) {
				item->state = UPMC_STATE_EVICTED;
			} else {
				item->count += data.counts[i];
				add_times(item, &data, set->overlap);
			}
		}
	}
	return 0;
}

struct upmc_reading upmc_reading_since(const struct upmc_reading *totals,
				       const struct upmc_reading *base)
{
	struct upmc_reading reading = {
		.count = totals->count - base->count,
		.running_ns = totals->running_ns - base->running_ns,
		.enabled_ns = totals->enabled_ns - base->enabled_ns,
	};

	if (totals->state == UPMC_STATE_EVICTED)
		return (struct upmc_reading){ .state = UPMC_STATE_EVICTED };
	reading.enabled_ns = MAX(reading.enabled_ns, reading.running_ns);
	if (reading.running_ns < reading.enabled_ns)
		reading.state = UPMC_STATE_MULTIPLEXED;
	/* With no time at all, the thread has not run, and 0 is the truth. */
	if (reading.running_ns || !reading.enabled_ns)
		reading.flags = UPMC_READING_COUNTED;
	return reading;
}

int upmc_fail_evicted(const struct upmc_counter *counter, unsigned int index)
{
	return upmc_fail(EBUSY, "'%s' is pinned and found no free counter, so it has no count: %s",
			 counter->items[index].event->item_name,
			 "stop other pinned events or the NMI watchdog, and open it again");
}
