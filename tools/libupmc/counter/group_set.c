// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cpus.h"
#include "error.h"
#include "group_set.h"
#include "perf.h"
#include "read.h"
#include "registers.h"
#include "totals.h"

/* One kernel group. */
struct plan {
	const struct upmc_event *members[UPMC_MAX_GROUP];
	unsigned int nr_members;
	unsigned int flags;		/* of all its members */
	struct upmc_scope scope;
	enum upmc_overlap overlap;
};

static void describe(const struct upmc_opening *opening, const struct plan *plan, unsigned int n,
		     struct perf_event_attr *attr)
{
	const struct upmc_event *event = plan->members[n];

	if (opening->attrs) {
		*attr = opening->attrs[event->item];
		attr->type = event->type;
		attr->config = event->config;
	} else {
		upmc_perf_describe(event, attr);
		/* The kernel takes these from the leader alone. */
		attr->pinned = !n && (plan->flags & UPMC_EVENT_PINNED);
		attr->exclusive = !n && (plan->flags & UPMC_EVENT_EXCLUSIVE);
	}
	/* Pinned, since its times cannot tell multiplexing from time on another core type. */
	attr->pinned |= !n && plan->overlap == UPMC_SOME_CORE_TYPES;
	attr->disabled = !n;
	attr->inherit |= opening->counter->inherits && plan->scope.tid >= 0;
	attr->read_format = upmc_read_format(plan->nr_members);
	if (!event->item && opening->opts.period) {
		attr->sample_period = opening->opts.period;
		attr->freq = 0;
	}
}

static const char *why_no_register(const struct upmc_opening *opening, const struct plan *plan,
				   const struct upmc_event *event,
				   const struct perf_event_attr *attr)
{
	if (opening->opts.flags & UPMC_COUNTER_SYSCALL)
		return "UPMC_COUNTER_SYSCALL asks for that";
	if (!(event->flags & UPMC_EVENT_CORE) || !upmc_register_holds_count(attr))
		return "no register of the CPU holds its count";
	if (plan->scope.tid && plan->scope.tid != gettid())
		return "it counts another thread";
	if (attr->inherit)
		return "the kernel has to add up the children";
	/* The thread could change core type between reading the page and the register. */
	if (plan->flags & UPMC_EVENT_ONE_TYPE)
		return "this machine has several core types";
	/*
	 * Unthrottling can leave the page's offset wrong by the register's range, and
	 * newer kernels throttle the whole group of an event that has a period.
	 */
	if (attr->sample_period)
		return "it has a period";
	for (unsigned int n = 0; n < plan->nr_members; n++) {
		struct perf_event_attr other;

		describe(opening, plan, n, &other);
		if (other.sample_period)
			return "another event of its group has a period";
	}
	return NULL;
}

/* Asks for access from user mode. A failure sets no message, as the caller tries again without. */
static int open_for_register(struct perf_event_attr attr, const struct plan *plan, int leader)
{
	attr.config1 |= UPMC_WANT_REGISTER;
	return UPMC_WANT_REGISTER ? upmc_perf_open(&attr, plan->scope.tid, -1, leader) : -1;
}

static void map_page(struct upmc_counter *counter, const struct upmc_part *part)
{
	void *page = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, part->fd, 0);
	const char **why = &counter->items[part->item].no_register;

	if (page == MAP_FAILED) {
		*why = "its page cannot be mapped: raise kernel.perf_event_mlock_kb";
	} else if (!upmc_use_page(&counter->slots[part->item], page)) {
		*why = "it cannot be read from user mode: see " UPMC_REGISTER_SWITCH;
		munmap(page, (size_t)getpagesize());
	}
}

static int open_member(const struct upmc_opening *opening, const struct plan *plan, unsigned int n)
{
	struct upmc_counter *counter = opening->counter;
	struct upmc_part *part = &counter->parts[counter->nr_parts];
	const struct upmc_event *event = plan->members[n];
	struct upmc_counted_item *item = &counter->items[event->item];
	int leader = n ? (part - n)->fd : -1, fd = -1;
	struct perf_event_attr attr;

	describe(opening, plan, n, &attr);
	item->overflows = attr.sample_period;
	item->no_register = why_no_register(opening, plan, event, &attr);
	if (item->overflows && upmc_check_period(attr.sample_period))
		return -errno;
	if (!item->no_register)
		fd = open_for_register(attr, plan, leader);
	if (fd < 0)
		fd = upmc_perf_open_event(event, &attr, !opening->attrs, plan->scope, leader);
	if (fd < 0)
		return fd;

	*part = (struct upmc_part){
		.fd = fd,
		.item = event->item,
		.nr_members = n ? 0 : plan->nr_members,
		.pinned = attr.pinned,
	};
	counter->nr_parts++;
	if (!item->no_register)
		map_page(counter, part);
	return 0;
}

/*
 * arm64 leaves a disabled leader out when it checks that a group fits, and would accept a group
 * that can never run. So an enabled copy of the leader joins the group for a moment.
 */
static int check_room_for_leader(const struct upmc_opening *opening, const struct plan *plan)
{
	const struct upmc_part *leader;
	struct perf_event_attr copy;
	int fd;

	if (!UPMC_OVERLOOKS_LEADER || plan->nr_members < 2 ||
	    !(plan->members[0]->flags & UPMC_EVENT_CORE))
		return 0;
	describe(opening, plan, 0, &copy);
	if (copy.enable_on_exec)
		return 0;
	copy.disabled = 0;
	copy.pinned = 0;
	copy.exclusive = 0;
	leader = &opening->counter->parts[opening->counter->nr_parts - plan->nr_members];
	fd = upmc_perf_open_event(plan->members[0], &copy, !opening->attrs, plan->scope,
				  leader->fd);
	if (fd < 0)
		return fd;
	close(fd);
	return 0;
}

static int open_group(const struct upmc_opening *opening, const struct plan *plan)
{
	struct upmc_counter *counter = opening->counter;
	unsigned int nr_parts = counter->nr_parts + plan->nr_members;
	struct upmc_part *parts = reallocarray(counter->parts, nr_parts, sizeof(*parts));
	int err = 0;

	if (!parts)
		return upmc_no_memory();
	counter->parts = parts;
	for (unsigned int n = 0; !err && n < plan->nr_members; n++)
		err = open_member(opening, plan, n);
	return err ?: check_room_for_leader(opening, plan);
}

/* Two core types never have the same CPUs, and two uncore PMUs may. */
static bool same_pmu(const struct upmc_event *a, const struct upmc_event *b)
{
	return a->cpus && b->cpus && !strcmp(a->cpus, b->cpus) &&
	       (a->type == b->type || (a->flags & b->flags & UPMC_EVENT_ONE_TYPE));
}

int upmc_fail_group_size(void)
{
	return upmc_fail(E2BIG, "a group holds at most %d events", UPMC_MAX_GROUP);
}

struct range {
	struct upmc_entry *const *entries;
	unsigned int nr;
};

/* @model stands for a PMU. Events that count anywhere join each core type's group. */
static int open_on_pmu(const struct upmc_opening *opening, struct range range,
		       const struct upmc_event *model, enum upmc_overlap overlap)
{
	struct plan plan = { .scope = { (pid_t)opening->opts.tid, -1 }, .overlap = overlap };
	int err = 0;

	for (unsigned int i = 0; i < range.nr; i++) {
		const struct upmc_event *event = &range.entries[i]->event;

		if (event->cpus && !same_pmu(event, model))
			continue;
		if (plan.nr_members == UPMC_MAX_GROUP)
			return upmc_fail_group_size();
		plan.members[plan.nr_members++] = event;
		plan.flags |= event->flags;
	}
	if (!(model->flags & UPMC_EVENT_UNCORE))
		return open_group(opening, &plan);
	if (!*model->cpus)
		return upmc_fail(ENODEV, "no online CPU counts '%s'", model->name);
	upmc_for_each_cpu(cpu, model->cpus) {
		plan.scope = (struct upmc_scope){ .tid = -1, .cpu = cpu };
		err = err ?: open_group(opening, &plan);
	}
	return err;
}

static bool is_first_on_pmu(struct range range, unsigned int n)
{
	for (unsigned int i = 0; i < n; i++)
		if (same_pmu(&range.entries[i]->event, &range.entries[n]->event))
			return false;
	return range.entries[n]->event.cpus;
}

static int choose_overlap(struct range range, enum upmc_overlap *overlap)
{
	*overlap = UPMC_CONCURRENT;
	for (unsigned int i = 0; i < range.nr; i++) {
		const struct upmc_event *event = &range.entries[i]->event;

		if ((event->flags ^ range.entries[0]->event.flags) & UPMC_EVENT_UNCORE)
			return upmc_fail(EINVAL, "'%s' cannot be in one group with '%s': %s",
					 event->name, range.entries[0]->name,
					 "one counts for a thread, and one for the machine");
		if ((event->flags & UPMC_EVENT_ONE_TYPE) && *overlap != UPMC_SOME_CORE_TYPES)
			*overlap = event->flags & UPMC_EVENT_EACH_TYPE ? UPMC_ALTERNATING :
									 UPMC_SOME_CORE_TYPES;
	}
	return 0;
}

int upmc_open_group_set(const struct upmc_opening *opening, unsigned int first, unsigned int end)
{
	struct upmc_counter *counter = opening->counter;
	const struct range range = { counter->events->entries + first, end - first };
	struct upmc_group_set *set = &counter->sets[counter->nr_sets++];
	int err = choose_overlap(range, &set->overlap);

	set->first_item = range.entries[0]->event.item;
	set->nr_items = range.entries[range.nr - 1]->event.item + 1 - set->first_item;
	set->first_part = counter->nr_parts;
	if (!err && set->nr_items > UPMC_MAX_GROUP)
		err = upmc_fail_group_size();
	for (unsigned int i = range.nr; i--;) {
		counter->items[range.entries[i]->event.item].event = &range.entries[i]->event;
		counter->items[range.entries[i]->event.item].set = set;
	}

	for (unsigned int i = 0; !err && i < range.nr; i++)
		if (is_first_on_pmu(range, i))
			err = open_on_pmu(opening, range, &range.entries[i]->event, set->overlap);
	if (!err && counter->nr_parts == set->first_part)
		err = open_on_pmu(opening, range, &range.entries[0]->event, set->overlap);
	set->nr_parts = counter->nr_parts - set->first_part;
	return err;
}
