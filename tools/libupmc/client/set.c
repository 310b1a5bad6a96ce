// SPDX-License-Identifier: LGPL-2.1-or-later
/* Handles on the module's sets. */
#include <assert.h>
#include <linux/kpmc.h>
#include <stdlib.h>
#include <unistd.h>
#include <upmc.h>

#include "common/events.h"
#include "cpus.h"
#include "device.h"
#include "error.h"
#include "events/parse.h"
#include "explain.h"
#include "opts.h"

/* <upmc.h> does not include <linux/kpmc.h>, but their values and readings must agree. */
#define SAME(name) static_assert((int)UPMC_##name == (int)KPMC_##name, #name)
SAME(MAX_EVENTS);
SAME(CPU_TOTAL);
SAME(SET_STOPPED);
SAME(SET_MULTIPLEX);
SAME(SET_LENIENT);
SAME(SET_INHERIT);
SAME(SET_ON_EXEC);
SAME(SET_PERSIST);
SAME(READING_COUNTED);
SAME(READING_PARTIAL);
SAME(READING_GAP);
SAME(STATE_EVICTED);
SAME(PATH_DRIVER);
SAME(OWNER_NAME);
static_assert(sizeof(struct upmc_reading) == sizeof(struct kpmc_reading), "reading");

#define TASK_FLAGS	(UPMC_SET_INHERIT | UPMC_SET_ON_EXEC)
#define KNOWN_FLAGS	(UPMC_SET_STOPPED | UPMC_SET_MULTIPLEX | UPMC_SET_LENIENT | TASK_FLAGS | \
			 UPMC_SET_PERSIST)
#define MIN_OPTS_SIZE	UPMC_END_OF(struct upmc_set_opts, tid)

struct upmc_set {
	struct upmc_device *device;
	pid_t opener;		/* the process whose close ends it, or 0 */
	struct kpmc_ioc_describe about;
	struct kpmc_event events[KPMC_MAX_EVENTS];
	uint8_t cpus[];
};

/* These set the message for an ioctl that has failed, and return @err. */
static int explain_event(int err, const struct upmc_set *set, int index, int cpu)
{
	return upmc_explain_event(err, set->device, &set->events[index], cpu,
				  "use fewer events, multiplex them");
}

static int explain_open(int err, const struct upmc_set *set, const struct kpmc_ioc_open *arg)
{
	switch (err) {
	case -EEXIST:
	case -ENOSPC:
		return upmc_explain_registry(err, arg->name);
	case -ESRCH:
		return upmc_fail(ESRCH, "there is no thread %d: it may have exited", arg->tid);
	case -ENXIO:
		return upmc_fail(ENXIO, "there is no CPU %d: see /sys/devices/system/cpu/possible",
				 arg->failed_cpu);
	default:
		if (arg->failed_event >= 0)
			return explain_event(err, set, arg->failed_event, arg->failed_cpu);
		return upmc_fail_ioctl(err, "count");
	}
}

static int explain_control(int err, const struct upmc_set *set, const char *verb,
			   const struct kpmc_ioc_control *arg)
{
	const char *name = set->about.name;
	char action[KPMC_NAME_SIZE + 32];

	if (err == -EBUSY && arg && arg->failed_event >= 0)
		return explain_event(err, set, arg->failed_event, arg->failed_cpu);
	if (err == -ENOENT)
		return upmc_fail(ENOENT, "the set '%s' no longer exists", name);
	if (err == -EPERM && arg && set->about.owner == KPMC_OWNER_KERNEL)
		return upmc_fail(EPERM, "cannot %s '%s': %s", verb, name, strcmp(name, "default") ?
				 "it belongs to a kernel module: unload that module" :
				 "it belongs to the kpmc module: reload that with events=\"\"");
	if (err == -EPERM && arg && set->about.owner == KPMC_OWNER_FILE && !set->opener)
		return upmc_fail(EPERM, "cannot %s '%s': %s", verb, name,
				 "it belongs to a running program, and ends with it");
	snprintf(action, sizeof(action), "%s '%s'", verb, name);
	return upmc_fail_ioctl(err, action);
}

static struct upmc_set *new_handle(struct upmc_device *device)
{
	struct upmc_set *set = calloc(1, sizeof(*set) + upmc_cpus_size(device));

	if (!set) {
		upmc_no_memory();
		return NULL;
	}
	set->device = device;
	set->about = (struct kpmc_ioc_describe){
		.size = sizeof(set->about),
		.events = (uintptr_t)set->events,
		.nr_events = KPMC_MAX_EVENTS,
		.event_size = sizeof(*set->events),
		.cpus = (uintptr_t)set->cpus,
		.cpus_size = upmc_cpus_size(device),
	};
	return set;
}

static struct upmc_set *handle_or_null(struct upmc_set *set, int err)
{
	if (!err)
		return set;
	free(set);
	errno = -err;
	return NULL;
}

static int check_opts(const struct upmc_set_opts *opts)
{
	if (upmc_check_flags(opts->flags, KNOWN_FLAGS) || upmc_check_task(opts->tid))
		return -errno;
	if (opts->tid && opts->cpus)
		return upmc_fail(EINVAL, "a set counts on CPUs or on a thread: choose one");
	if (!opts->tid && (opts->flags & TASK_FLAGS))
		return upmc_fail(EINVAL, "inheriting and starting at exec need a thread");
	if (!opts->name && (opts->flags & UPMC_SET_PERSIST))
		return upmc_fail(EINVAL, "a set that outlives its program needs a name");
	return opts->name ? upmc_check_name(opts->name) : 0;
}

static bool is_in_scope(const struct upmc_event *event, const char *cpus)
{
	if (!cpus || !event->cpus)
		return true;
	upmc_for_each_cpu(cpu, event->cpus)
		if (upmc_has_cpu(cpus, cpu))
			return true;
	return false;
}

/* The module would only say that it is not supported. */
static int check_place(const struct upmc_event *event, const struct upmc_set_opts *opts)
{
	if (opts->flags & UPMC_SET_LENIENT)
		return 0;
	if (opts->tid && (event->flags & UPMC_EVENT_UNCORE))
		return upmc_fail(EOPNOTSUPP, "'%s' counts for the machine, and not for a thread",
				 event->name);
	if (!is_in_scope(event, opts->cpus))
		return upmc_fail(EOPNOTSUPP, "'%s' is not supported on CPU %.*s: %s %s",
				 event->name, UPMC_QUOTE_MAX, opts->cpus,
				 "its PMU counts on CPU", event->cpus);
	return 0;
}

static int set_events(struct upmc_set *set, const struct upmc_event *const *events,
		      unsigned int nr, const struct upmc_set_opts *opts)
{
	int err = upmc_check_nr_events(nr);

	for (unsigned int i = 0; !err && i < nr; i++) {
		set->events[i] = upmc_event_for_module(events[i]);
		err = check_place(events[i], opts);
	}
	return err;
}

static int open_in_kernel(struct upmc_set *set, const struct upmc_event *const *events,
			  unsigned int nr, const struct upmc_set_opts *opts)
{
	struct kpmc_ioc_open arg = {
		.size = sizeof(arg),
		.flags = opts->flags,
		.events = (uintptr_t)set->events,
		.nr_events = nr,
		.event_size = sizeof(*set->events),
		.cpus = (uintptr_t)set->cpus,
		.cpus_size = opts->cpus ? upmc_cpus_size(set->device) : 0,
		.tid = (pid_t)opts->tid,
		.failed_event = -1,
		.failed_cpu = -1,
	};
	int err = opts->name ? upmc_copy_name(arg.name, opts->name) : 0;

	if (!err && opts->cpus)
		err = upmc_parse_cpus(opts->cpus, set->cpus, set->device->info.nr_cpus);
	if (!err)
		err = set_events(set, events, nr, opts);
	if (err)
		return err;

	err = upmc_ioctl(set->device, KPMC_IOC_OPEN, &arg);
	if (err)
		return explain_open(err, set, &arg);
	set->about.id = arg.id;
	set->opener = opts->flags & UPMC_SET_PERSIST ? 0 : getpid();

	/* This fails only if someone has removed it by name already. */
	err = upmc_ioctl(set->device, KPMC_IOC_DESCRIBE, &set->about);
	return err ? upmc_fail_ioctl(err, "look up the new set") : 0;
}

struct upmc_set *upmc_set_open_events(struct upmc_device *device,
				      const struct upmc_event *const *events, unsigned int nr,
				      const struct upmc_set_opts *opts)
{
	struct upmc_set_opts ours;
	struct upmc_set *set;

	if (upmc_copy_opts(&ours, sizeof(ours), MIN_OPTS_SIZE, opts) || check_opts(&ours))
		return NULL;
	set = new_handle(device);
	return set ? handle_or_null(set, open_in_kernel(set, events, nr, &ours)) : NULL;
}

/* Whether the CPUs lack its core type or uncore instance, but have another for its item. */
static bool is_spare(const struct upmc_events *list, const struct upmc_event *event,
		     const char *cpus)
{
	if (is_in_scope(event, cpus))
		return false;
	for (unsigned int i = 0; i < list->nr; i++)
		if (list->entries[i]->event.item == event->item &&
		    is_in_scope(&list->entries[i]->event, cpus))
			return true;
	return false;
}

static struct upmc_set *open_list(struct upmc_device *device, const struct upmc_events *list,
				  const struct upmc_set_opts *opts)
{
	const struct upmc_event *events[KPMC_MAX_EVENTS + 1];
	unsigned int nr = 0;

	for (unsigned int i = 0; i < list->nr && nr <= KPMC_MAX_EVENTS; i++)
		if (!is_spare(list, &list->entries[i]->event, opts->cpus))
			events[nr++] = &list->entries[i]->event;
	return upmc_set_open_events(device, events, nr, opts);
}

struct upmc_set *upmc_set_open(struct upmc_device *device, const char *events,
			       const struct upmc_set_opts *opts)
{
	struct upmc_events *list;
	struct upmc_set_opts ours;
	struct upmc_set *set;

	if (upmc_copy_opts(&ours, sizeof(ours), MIN_OPTS_SIZE, opts))
		return NULL;
	ours.size = sizeof(ours);
	list = upmc_events_parse(events);
	set = list ? open_list(device, list, &ours) : NULL;
	upmc_events_free(list);
	return set;
}

struct upmc_set *upmc_set_find(struct upmc_device *device, const char *name)
{
	struct upmc_set *set = new_handle(device);
	int err;

	if (!set)
		return NULL;
	err = upmc_copy_name(set->about.name, name ? name : "");
	if (err)
		return handle_or_null(set, err);
	set->about.flags = KPMC_DESCRIBE_BY_NAME;
	err = upmc_ioctl(device, KPMC_IOC_DESCRIBE, &set->about);
	if (err == -ENOENT)
		upmc_fail(ENOENT, "there is no set named '%s': 'pmcctl show' lists them",
			  set->about.name);
	else if (err)
		upmc_fail_ioctl(err, "look up a set");
	return handle_or_null(set, err);
}

struct upmc_set *upmc_set_next(struct upmc_device *device, const struct upmc_set *previous)
{
	struct upmc_set *set = new_handle(device);
	int err;

	if (!set)
		return NULL;
	set->about.flags = KPMC_DESCRIBE_NEXT;
	set->about.id = previous ? previous->about.id : 0;
	err = upmc_ioctl(device, KPMC_IOC_DESCRIBE, &set->about);
	if (err == -ENOENT)
		upmc_fail(ENOENT, "there are no more sets");
	else if (err)
		upmc_fail_ioctl(err, "list the sets");
	return handle_or_null(set, err);
}

static int control(struct upmc_set *set, unsigned long request, const char *verb)
{
	struct kpmc_ioc_control arg = { .size = sizeof(arg), .id = set->about.id };
	int err = upmc_ioctl(set->device, request, &arg);

	return err && verb ? explain_control(err, set, verb, &arg) : err;
}

void upmc_set_close(struct upmc_set *set)
{
	int saved_errno = errno;

	/* A forked child shares the file, but the set is its parent's. */
	if (set && set->opener == getpid())
		control(set, KPMC_IOC_CLOSE, NULL);
	free(set);
	errno = saved_errno;
}

int upmc_set_remove(struct upmc_set *set)
{
	return control(set, KPMC_IOC_CLOSE, "remove");
}

int upmc_set_start(struct upmc_set *set)
{
	return control(set, KPMC_IOC_START, "start");
}

int upmc_set_stop(struct upmc_set *set)
{
	return control(set, KPMC_IOC_STOP, "stop");
}

int upmc_set_reset(struct upmc_set *set)
{
	return control(set, KPMC_IOC_RESET, "reset");
}

int upmc_set_read(struct upmc_set *set, int cpu, struct upmc_reading *readings,
		  unsigned int nr, size_t size)
{
	struct kpmc_ioc_read arg = {
		.size = sizeof(arg),
		.id = set->about.id,
		.readings = (uintptr_t)readings,
		.nr_readings = nr,
		.reading_size = size > UINT32_MAX ? UINT32_MAX : (uint32_t)size,
		.cpu = cpu,
	};
	int err = upmc_ioctl(set->device, KPMC_IOC_READ, &arg);

	if (err == -ENXIO)
		return upmc_fail(ENXIO, "the set '%s' does not cover CPU %d", set->about.name, cpu);
	if (err == -EMSGSIZE)
		return upmc_fail(EMSGSIZE, "the set '%s' needs room for %u readings",
				 set->about.name, set->about.nr_events);
	return err ? explain_control(err, set, "read", NULL) : (int)arg.nr_readings;
}

const char *upmc_set_name(const struct upmc_set *set)
{
	return set->about.name;
}

enum upmc_owner upmc_set_owner(const struct upmc_set *set)
{
	return set->about.owner;
}

unsigned int upmc_set_flags(const struct upmc_set *set)
{
	return set->about.set_flags;
}

pid_t upmc_set_tid(const struct upmc_set *set)
{
	return set->about.tid;
}

int upmc_set_next_cpu(const struct upmc_set *set, int cpu)
{
	for (unsigned int i = cpu < 0 ? 0 : (unsigned int)cpu + 1; i < set->device->info.nr_cpus;
	     i++)
		if (set->cpus[i / 8] & 1U << i % 8)
			return (int)i;
	return -1;
}

unsigned int upmc_set_nr_events(const struct upmc_set *set)
{
	return set->about.nr_events;
}

const char *upmc_set_event_name(const struct upmc_set *set, unsigned int index)
{
	return index < set->about.nr_events ? set->events[index].label : NULL;
}

int upmc_set_event_is_clock(const struct upmc_set *set, unsigned int index)
{
	return index < set->about.nr_events && kpmc_is_clock(&set->events[index]);
}
