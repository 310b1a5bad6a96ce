/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * libupmc: performance counters for programs.
 *
 * Constructors return NULL and set errno; other calls return a negative errno.
 * Either way upmc_error() then gives the cause and the remedy in words. The
 * library never prints, exits or aborts.
 *
 * A struct that starts with its size may grow: set size to its sizeof, and
 * leave the fields that you do not know about zero.
 *
 * Any number of threads may use an object at once, but for closing it.
 */
#ifndef UPMC_H
#define UPMC_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* About this thread's last failure. Valid until its next call. */
const char *upmc_error(void);

/* Event names */

/* Return non-zero to end the walk. @kind is "hardware", "cache", "software" or "tracepoint". */
typedef int (*upmc_event_fn)(const char *name, const char *kind, void *data);

/* These return 0, what @fn ended the walk with, or a negative errno. */
int upmc_walk_generic_events(upmc_event_fn fn, void *data);
int upmc_walk_tracepoints(upmc_event_fn fn, void *data);

/* The kpmc module, through /dev/pmc */

struct upmc_device;

struct upmc_device *upmc_device_open(void);
/* Close its sets first. NULL is ignored. */
void upmc_device_close(struct upmc_device *device);
/* The module's release. */
const char *upmc_device_version(const struct upmc_device *device);
/*
 * 1 if the NMI watchdog is holding a counter on every CPU, or else 0. Some
 * kernels' watchdogs need none; with a NULL @device, this one is assumed to.
 */
int upmc_watchdog_holds_counter(const struct upmc_device *device);

/* Sets of events, counted by the module */

struct upmc_set;

#define UPMC_MAX_EVENTS		16

/* Open it stopped. */
#define UPMC_SET_STOPPED	(1U << 0)
/* Take turns on the hardware. Without this, all events fit or the open fails. */
#define UPMC_SET_MULTIPLEX	(1U << 1)
/* An event that cannot be counted is reported as unsupported, not refused. */
#define UPMC_SET_LENIENT	(1U << 2)
/* With a tid: add the threads and processes that it creates from now on. */
#define UPMC_SET_INHERIT	(1U << 3)
/* With a tid: begin at its next exec. */
#define UPMC_SET_ON_EXEC	(1U << 4)
/* Count on until upmc_set_remove(), whatever becomes of this process. Needs a name. */
#define UPMC_SET_PERSIST	(1U << 5)

struct upmc_set_opts {
	uint32_t size;
	uint32_t flags;		/* UPMC_SET_* */
	const char *name;	/* or NULL */
	const char *cpus;	/* such as "0-3,6"; NULL for all */
	int64_t tid;		/* the thread to count in place of CPUs, or 0 */
};

enum upmc_state {
	UPMC_STATE_COUNTING,
	UPMC_STATE_MULTIPLEXED,	/* it had the hardware for part of the time */
	UPMC_STATE_STOPPED,
	UPMC_STATE_OFFLINE,
	UPMC_STATE_UNSUPPORTED,
	UPMC_STATE_EVICTED,	/* it was pinned and lost the hardware */
};

/* How the kernel's probe handlers would read a counter. */
enum upmc_path {
	UPMC_PATH_NONE,
	UPMC_PATH_UNPROVEN,
	UPMC_PATH_DIRECT,
	UPMC_PATH_MEMORY,
	UPMC_PATH_DRIVER,
};

enum upmc_owner {
	UPMC_OWNER_KERNEL,	/* a module */
	UPMC_OWNER_FILE,	/* a running program */
	UPMC_OWNER_NAME,	/* nobody: it is UPMC_SET_PERSIST */
};

/* There is a count. Without this flag, upmc_reading.count means nothing. */
#define UPMC_READING_COUNTED	(1U << 0)
/* A total that lacks CPUs which cannot count the event. */
#define UPMC_READING_PARTIAL	(1U << 1)

struct upmc_reading {
	uint32_t flags;		/* UPMC_READING_* */
	uint16_t state;		/* enum upmc_state */
	uint16_t path;		/* enum upmc_path */
	uint64_t count;		/* never scaled */
	uint64_t enabled_ns;
	uint64_t running_ns;
};

/* With NULL options: running and pinned, on every CPU. */
struct upmc_set *upmc_set_open(struct upmc_device *device, const char *events,
			       const struct upmc_set_opts *opts);
/* A set that exists already, whoever made it. */
struct upmc_set *upmc_set_find(struct upmc_device *device, const char *name);
/* The oldest set, or the one after @previous. At the end errno is ENOENT. */
struct upmc_set *upmc_set_next(struct upmc_device *device, const struct upmc_set *previous);
/* Frees the handle, and ends a set that it opened unless that persists. NULL is ignored. */
void upmc_set_close(struct upmc_set *set);
/* Ends the set for everyone. The handle must still be closed. */
int upmc_set_remove(struct upmc_set *set);

int upmc_set_start(struct upmc_set *set);
int upmc_set_stop(struct upmc_set *set);
int upmc_set_reset(struct upmc_set *set);

/* Read the sum over the set's CPUs, or its task. */
#define UPMC_CPU_TOTAL		(-1)

/*
 * Fills @readings, an array of @nr elements of @size bytes, with one for each
 * event. Returns how many that is.
 */
int upmc_set_read(struct upmc_set *set, int cpu, struct upmc_reading *readings,
		  unsigned int nr, size_t size);

const char *upmc_set_name(const struct upmc_set *set);
enum upmc_owner upmc_set_owner(const struct upmc_set *set);
/* The UPMC_SET_* that it was opened with. */
unsigned int upmc_set_flags(const struct upmc_set *set);
/* The counted thread; 0 if there is none, or it is gone or in another namespace. */
pid_t upmc_set_tid(const struct upmc_set *set);
/* The set's first CPU above @cpu, or -1. Start with -1. A task's set has none. */
int upmc_set_next_cpu(const struct upmc_set *set, int cpu);
unsigned int upmc_set_nr_events(const struct upmc_set *set);
/* NULL if @index is out of range. */
const char *upmc_set_event_name(const struct upmc_set *set, unsigned int index);
/* 1 if the event counts nanoseconds, or else 0. */
int upmc_set_event_is_clock(const struct upmc_set *set, unsigned int index);

const char *upmc_state_name(unsigned int state);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* UPMC_H */
