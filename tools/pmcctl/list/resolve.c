// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl list --resolve. It needs neither the module nor root. */
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdlib.h>

#include "cli/command.h"
#include "lib/text.h"
#include "resolve.h"

static void print_if_set(const char *key, uint64_t value)
{
	if (value)
		printf(" %s=%" PRIu64, key, value);
}

/* A driver chooses these. */
static void print_text(const char *key, const char *text)
{
	char *printable = make_printable(xstrdup(text));

	printf(" %s=%s", key, printable);
	free(printable);
}

static void print_attr(const struct perf_event_attr *attr, bool names_side)
{
	printf(" type=%u config=0x%llx", attr->type, attr->config);
	if (attr->config1)
		printf(" config1=0x%llx", attr->config1);
	if (attr->config2)
		printf(" config2=0x%llx", attr->config2);
	print_if_set(attr->freq ? "sample_freq" : "sample_period", attr->sample_period);
	print_if_set("pinned", attr->pinned);
	print_if_set("exclusive", attr->exclusive);
	print_if_set("exclude_user", attr->exclude_user);
	print_if_set("exclude_kernel", attr->exclude_kernel);
	print_if_set("exclude_hv", attr->exclude_hv);
	print_if_set("exclude_idle", attr->exclude_idle);
	print_if_set("exclude_host", attr->exclude_host);
	/* Every hardware event has it by default. */
	print_if_set("exclude_guest", names_side && attr->exclude_guest);
	print_if_set("precise_ip", attr->precise_ip);
}

static void print_event(const struct upmc_event *event)
{
	struct perf_event_attr attr;

	upmc_event_to_attr(event, &attr, sizeof(attr));
	fputs(event->name, stdout);
	print_attr(&attr, event->flags & UPMC_EVENT_HOST);
	print_if_set("precise_max", !!(event->flags & UPMC_EVENT_MOST_PRECISE));
	print_if_set("group", event->group);
	if (event->cpus)
		print_text(event->flags & UPMC_EVENT_UNCORE ? "cpumask" : "cpus", event->cpus);
	if (event->scale != 1)
		printf(" scale=%.17g", event->scale);
	if (*event->unit)
		print_text("unit", event->unit);
	putchar('\n');
}

int print_resolved(const char *list)
{
	struct upmc_events *events = upmc_events_parse(list);

	if (!events)
		return pr_lib_err();
	for (unsigned int i = 0; i < upmc_events_count(events); i++)
		print_event(upmc_events_get(events, i));
	upmc_events_free(events);
	return EXIT_SUCCESS;
}
