// SPDX-License-Identifier: GPL-2.0-only
/* Reads that may sleep. They all come down to perf_event_read_value(). */
#include <linux/percpu.h>
#include <linux/perf_event.h>

#include "counter.h"
#include "read_sleeping.h"

static bool task_is_gone(const struct kpmc_set *set, const struct perf_event *event)
{
	/* With inheritance, the children of a task that has exited may still count. */
	return !(set->flags & KPMC_SET_INHERIT) && READ_ONCE(event->state) == PERF_EVENT_STATE_EXIT;
}

static enum kpmc_state state_of(const struct kpmc_set *set, const struct kpmc_counter *counter,
				const struct kpmc_totals *totals)
{
	if (counter->evicted)
		return KPMC_STATE_EVICTED;
	if (!counter->perf && counter->absence != KPMC_ABSENT_OFFLINE)
		return KPMC_STATE_UNSUPPORTED;
	if (!counter->perf && (set->running || !cpu_online(counter->cpu)))
		return KPMC_STATE_OFFLINE;
	if (!counter->live || task_is_gone(set, counter->perf->event))
		return KPMC_STATE_STOPPED;
	return totals->running_ns < totals->enabled_ns ? KPMC_STATE_MULTIPLEXED :
							 KPMC_STATE_COUNTING;
}

static enum kpmc_path path_of(const struct kpmc_set *set, const struct kpmc_counter *counter)
{
	const struct kpmc_slot *slot = per_cpu_ptr(set->slots, counter->cpu) + counter->index;

	return rcu_access_pointer(slot->event) ? READ_ONCE(slot->path) : KPMC_PATH_NONE;
}

static struct kpmc_reading read_counter(struct kpmc_set *set, struct kpmc_counter *counter)
{
	struct kpmc_totals totals = kpmc_counter_totals(set, counter);
	struct kpmc_reading reading = {
		.state = state_of(set, counter, &totals),
		.enabled_ns = totals.enabled_ns,
		.running_ns = totals.running_ns,
	};
	/* An active event has a count even if a coarse clock shows no running time yet. */
	bool active = counter->live &&
		      READ_ONCE(counter->perf->event->state) == PERF_EVENT_STATE_ACTIVE;

	if (!counter->evicted && (active || totals.running_ns || totals.count)) {
		reading.flags = KPMC_READING_COUNTED;
		reading.count = totals.count;
	}
	if (counter->has_gap && !counter->evicted)
		reading.flags |= KPMC_READING_GAP;
	return reading;
}

/* A total takes the state that is most important for the reader to know. */
static enum kpmc_state combine(enum kpmc_state a, enum kpmc_state b)
{
	static const u8 rank[] = {
		[KPMC_STATE_UNSUPPORTED] = 0,
		[KPMC_STATE_OFFLINE] = 1,
		[KPMC_STATE_STOPPED] = 2,
		[KPMC_STATE_COUNTING] = 3,
		[KPMC_STATE_MULTIPLEXED] = 4,
		[KPMC_STATE_EVICTED] = 5,
	};

	return rank[a] > rank[b] ? a : b;
}

static struct kpmc_reading read_total(struct kpmc_set *set, unsigned int index)
{
	struct kpmc_reading total = { .state = KPMC_STATE_UNSUPPORTED };
	bool refused = false;

	for (unsigned int i = index; i < set->nr_counters; i += set->nr_events) {
		struct kpmc_counter *counter = &set->counters[i];
		struct kpmc_reading reading = read_counter(set, counter);

		total.flags |= reading.flags;
		total.state = combine(total.state, reading.state);
		total.count += reading.count;
		total.enabled_ns += reading.enabled_ns;
		total.running_ns += reading.running_ns;
		refused |= !counter->perf && counter->absence == KPMC_ABSENT_UNSUPPORTED;
	}

	/* An offline CPU's share may have been multiplexed. */
	if (total.state == KPMC_STATE_COUNTING && total.running_ns < total.enabled_ns)
		total.state = KPMC_STATE_MULTIPLEXED;
	/* If every online CPU refused the event, it is unsupported, whatever is offline. */
	if (total.state == KPMC_STATE_OFFLINE && refused && !(total.flags & KPMC_READING_COUNTED))
		total.state = KPMC_STATE_UNSUPPORTED;
	if (total.state == KPMC_STATE_EVICTED) {
		total.flags = 0;
		total.count = 0;
	}
	if ((total.flags & KPMC_READING_COUNTED) && refused)
		total.flags |= KPMC_READING_PARTIAL;
	return total;
}

int kpmc_set_read(struct kpmc_set *set, unsigned int index, int cpu, struct kpmc_reading *reading)
{
	struct kpmc_counter *counters = kpmc_counters_on(set, cpu);
	int err = 0;

	mutex_lock(&set->lock);
	if (set->closed) {
		err = -ENOENT;
	} else if (cpu == KPMC_CPU_TOTAL) {
		*reading = read_total(set, index);
	} else if (counters) {
		*reading = read_counter(set, &counters[index]);
		reading->path = path_of(set, &counters[index]);
	} else {
		err = -ENXIO;
	}
	mutex_unlock(&set->lock);
	return err;
}

int kpmc_set_core_pmu(struct kpmc_set *set, unsigned int cpu)
{
	const struct kpmc_counter *counters = kpmc_counters_on(set, cpu);
	int type = 0;

	mutex_lock(&set->lock);
	for (unsigned int i = 0; counters && !type && i < set->nr_events; i++) {
		if (counters[i].perf)
			type = counters[i].perf->core_pmu;
		else if (counters[i].absence == KPMC_ABSENT_OFFLINE)
			type = -ENODEV;
	}
	mutex_unlock(&set->lock);
	return type;
}
