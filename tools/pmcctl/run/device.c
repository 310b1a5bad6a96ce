// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "device.h"
#include "print/message.h"

struct upmc_device *open_device(void)
{
	struct upmc_device *device = upmc_device_open();
	const char *version = device ? upmc_device_version(device) : NULL;

	if (!device)
		pr_lib_err();
	else if (strcmp(version, PMC_VERSION) != 0)
		pr_note("kpmc is %s, but pmcctl is " PMC_VERSION ": %s", version,
			strverscmp(version, PMC_VERSION) < 0 ?
			"for all that it can do, install that kpmc and reload it" :
			"it works, but lacks what is new");
	return device;
}

int with_device(int (*fn)(struct upmc_device *device, const struct args *args),
		const struct args *args)
{
	struct upmc_device *device = open_device();
	int status;

	if (!device)
		return EXIT_FAILURE;
	status = fn(device, args);
	upmc_device_close(device);
	return status;
}

bool can_count(struct upmc_device *device, const char *event)
{
	const struct upmc_set_opts opts = { .size = sizeof(opts), .flags = UPMC_SET_STOPPED };
	struct upmc_set *set = upmc_set_open(device, event, &opts);
	/* Any other failure will happen again when the event is used, and be reported then. */
	bool supported = set || errno != EOPNOTSUPP;

	upmc_set_close(set);
	return supported;
}

/* Returns 0 if the module takes it, or the library's error. */
static int try_event(struct upmc_device *device, const struct upmc_event *event)
{
	/* Stopped, so that it takes no counter from anyone. */
	struct upmc_set_opts opts = { .size = sizeof(opts), .flags = UPMC_SET_STOPPED };
	struct upmc_set *set = NULL;

	if (!event->cpus) {
		opts.tid = getpid();
		set = upmc_set_open_events(device, &event, 1, &opts);
	}
	/* Some PMUs count only on CPUs, and have no cpumask to say so. */
	if (event->cpus || (!set && errno == EOPNOTSUPP && !(event->flags & UPMC_EVENT_CORE))) {
		opts.tid = 0;
		opts.cpus = event->cpus && *event->cpus ? event->cpus : NULL;
		set = upmc_set_open_events(device, &event, 1, &opts);
	}
	upmc_set_close(set);
	return set ? 0 : -errno;
}

int visit_countable(struct upmc_device *device, const char *name, const char *kind,
		    upmc_event_fn visit, void *data)
{
	unsigned int nr, nr_good = 0;
	bool good[UPMC_MAX_LIST];
	struct upmc_events *events;
	int err = 0;

	/* One that needs a parameter, say, cannot be counted as it stands. */
	events = upmc_events_parse(name);
	nr = events ? upmc_events_count(events) : 0;
	for (unsigned int i = 0; !err && i < nr; i++) {
		err = try_event(device, upmc_events_get(events, i));
		good[i] = !err;
		nr_good += good[i];
		err = err == -EOPNOTSUPP ? 0 : err;
	}
	if (!err && nr && nr_good == nr)
		visit(name, kind, data);
	/* Only some core types have it. */
	for (unsigned int i = 0; !err && nr_good < nr && i < nr; i++)
		if (good[i])
			visit(upmc_events_get(events, i)->name, kind, data);
	upmc_events_free(events);
	return err;
}
