// SPDX-License-Identifier: LGPL-2.1-or-later
#include <assert.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/events.h"
#include "cpus.h"
#include "error.h"
#include "list.h"

#define SAME(name) static_assert(UPMC_EVENT_##name == KPMC_EVENT_##name, #name)
SAME(USER);
SAME(KERNEL);
SAME(PINNED);
SAME(HYPERVISOR);
SAME(HOST);
SAME(GUEST);
SAME(NO_IDLE);
SAME(EXCLUSIVE);
#define MODULE_FLAGS (2 * UPMC_EVENT_EXCLUSIVE - 1)

int upmc_events_add(struct upmc_events *events, const struct upmc_entry *draft, const char *cpus)
{
	size_t cpus_size = cpus ? strlen(cpus) + 1 : 0;
	struct upmc_entry *entry;

	if (events->nr == UPMC_MAX_LIST)
		return upmc_fail(E2BIG, "the list comes to more than %d events: name fewer",
				 UPMC_MAX_LIST);
	entry = malloc(sizeof(*entry) + cpus_size);
	if (!entry)
		return upmc_no_memory();
	*entry = *draft;
	entry->event.name = entry->name;
	entry->event.item_name = entry->item_name;
	entry->event.unit = entry->unit;
	entry->event.cpus = cpus ? memcpy(entry->cpus, cpus, cpus_size) : NULL;
	events->entries[events->nr++] = entry;
	return 0;
}

int upmc_set_name_field(char *field, const char *format, ...)
{
	va_list args;
	int len;

	va_start(args, format);
	len = vsnprintf(field, KPMC_LABEL_SIZE, format, args);
	va_end(args);
	if (len < 0 || len >= KPMC_LABEL_SIZE)
		return upmc_fail(ENAMETOOLONG, "the event '%.*s...' is longer than %d characters%s",
				 UPMC_QUOTE_MAX, field, KPMC_LABEL_SIZE - 1,
				 strchr(field, '/') ? ": give it a name=" : "");
	/* It is a column of debugfs's lines. */
	for (const char *c = field; *c; c++)
		if (*c <= ' ' || *c > '~')
			return upmc_fail(EINVAL, "bad name '%s': %s", field,
					 "use printable ASCII without spaces");
	return 0;
}

void upmc_events_free(struct upmc_events *events)
{
	int saved_errno = errno;

	for (unsigned int i = 0; events && i < events->nr; i++)
		free(events->entries[i]);
	free(events);
	errno = saved_errno;
}

unsigned int upmc_events_count(const struct upmc_events *events)
{
	return events->nr;
}

const struct upmc_event *upmc_events_get(const struct upmc_events *events, unsigned int index)
{
	return index < events->nr ? &events->entries[index]->event : NULL;
}

int upmc_event_counts_on(const struct upmc_event *event, int cpu)
{
	return !event->cpus || upmc_has_cpu(event->cpus, cpu);
}

static struct kpmc_event numbers_of(const struct upmc_event *event)
{
	struct kpmc_event numbers = {
		.type = event->type,
		.flags = event->flags & MODULE_FLAGS,
		.config = event->config,
		.config1 = event->config1,
		.config2 = event->config2,
	};

	/* A type number does not show that its PMU is the CPU's. */
	if ((event->flags & UPMC_EVENT_CORE) && !kpmc_is_cpu_event(&numbers) &&
	    !(event->flags & UPMC_EVENT_GUEST))
		numbers.flags |= KPMC_EVENT_HOST;
	return numbers;
}

struct kpmc_event upmc_event_for_module(const struct upmc_event *event)
{
	struct kpmc_event numbers = numbers_of(event);

	if (event->group)
		numbers.flags |= KPMC_EVENT_PINNED;
	snprintf(numbers.label, sizeof(numbers.label), "%s", event->name);
	return numbers;
}

int upmc_event_to_attr(const struct upmc_event *event, struct perf_event_attr *attr, size_t size)
{
	struct kpmc_event numbers = numbers_of(event);

	if (size < PERF_ATTR_SIZE_VER1)
		return upmc_fail(EINVAL, "%zu bytes are too few for a perf_event_attr", size);
	memset(attr, 0, size);
	attr->size = (uint32_t)MIN(size, sizeof(*attr));
	kpmc_fill_attr(&numbers, attr);
	attr->precise_ip = event->precise_ip;
	attr->freq = event->frequency != 0;
	attr->sample_period = attr->freq ? event->frequency : event->period;
	return 0;
}
