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
 * Any number of threads may use an object at once, but for closing it and for
 * upmc_ring_next(). A signal handler may call the functions on an open counter,
 * but for closing it; only their failures are not async-signal-safe. In a forked
 * child, counters and rings can only be closed. No descriptor survives an exec.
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

struct perf_event_attr;
struct upmc_events;

/* The most events that a list may come to. */
#define UPMC_MAX_LIST		1024

/* The modifiers u, k, D, h, H, G, I, e and P. */
#define UPMC_EVENT_USER		(1U << 0)
#define UPMC_EVENT_KERNEL	(1U << 1)
#define UPMC_EVENT_PINNED	(1U << 2)
#define UPMC_EVENT_HYPERVISOR	(1U << 3)
#define UPMC_EVENT_HOST		(1U << 4)
#define UPMC_EVENT_GUEST	(1U << 5)
#define UPMC_EVENT_NO_IDLE	(1U << 6)
#define UPMC_EVENT_EXCLUSIVE	(1U << 7)
#define UPMC_EVENT_MOST_PRECISE	(1U << 8)
/* The CPU's own PMU counts it. */
#define UPMC_EVENT_CORE		(1U << 16)
/* It counts on only one of a hybrid machine's core types: those in cpus. */
#define UPMC_EVENT_ONE_TYPE	(1U << 17)
/* Likewise, and its item has an event for each of the other types. */
#define UPMC_EVENT_EACH_TYPE	(1U << 18)
/* It counts for no thread, but for part of the machine, on each of cpus. */
#define UPMC_EVENT_UNCORE	(1U << 19)
/* It counts nanoseconds. */
#define UPMC_EVENT_CLOCK	(1U << 20)

/* Only the library makes these, and it may add fields. */
struct upmc_event {
	const char *name;	/* as in "cpu_atom/cycles/u" */
	const char *item_name;	/* what was asked for, as in "cycles:u" */
	const char *cpus;	/* as in "0-3,6"; NULL for any */
	const char *unit;	/* of a count times scale; or "" */
	double scale;
	uint32_t item;		/* from 0; the same for all that one name became */
	uint32_t group;		/* from 1; or 0 */
	uint32_t flags;		/* UPMC_EVENT_* */
	uint32_t type;		/* this and the rest are as in perf_event_attr */
	uint64_t config;
	uint64_t config1;
	uint64_t config2;
	uint64_t period;
	uint64_t frequency;
	uint32_t precise_ip;
};

/* Takes what perf's -e does, in any letter case. It needs no privilege but for tracepoints. */
struct upmc_events *upmc_events_parse(const char *list);
/* NULL is ignored. */
void upmc_events_free(struct upmc_events *events);
unsigned int upmc_events_count(const struct upmc_events *events);
/* It lasts as long as @events. NULL if @index is out of range. */
const struct upmc_event *upmc_events_get(const struct upmc_events *events, unsigned int index);

/* 1 if @cpu is among the event's cpus, or it has none; or else 0. */
int upmc_event_counts_on(const struct upmc_event *event, int cpu);
/* Clears the @size bytes of @attr, and sets its size and what the event says. */
int upmc_event_to_attr(const struct upmc_event *event, struct perf_event_attr *attr, size_t size);

/*
 * Return non-zero to end the walk. @kind is "hardware", "cache", "software",
 * "pmu", "vendor" or "tracepoint".
 */
typedef int (*upmc_event_fn)(const char *name, const char *kind, void *data);

/* These return 0, what @fn ended the walk with, or a negative errno. */
int upmc_walk_generic_events(upmc_event_fn fn, void *data);
int upmc_walk_pmu_events(upmc_event_fn fn, void *data);
int upmc_walk_vendor_events(upmc_event_fn fn, void *data);
int upmc_walk_tracepoints(upmc_event_fn fn, void *data);

/* Readings, of counters and of sets */

enum upmc_state {
	UPMC_STATE_COUNTING,
	UPMC_STATE_MULTIPLEXED,	/* it had the hardware for part of the time */
	UPMC_STATE_STOPPED,
	UPMC_STATE_OFFLINE,
	UPMC_STATE_UNSUPPORTED,
	UPMC_STATE_EVICTED,	/* it was pinned and lost the hardware */
};

/* How the kernel's probe handlers would read an event of a set. */
enum upmc_path {
	UPMC_PATH_NONE,
	UPMC_PATH_UNPROVEN,
	UPMC_PATH_DIRECT,
	UPMC_PATH_MEMORY,
	UPMC_PATH_DRIVER,
};

/* There is a count. Without this flag, upmc_reading.count means nothing. */
#define UPMC_READING_COUNTED	(1U << 0)
/* A total that lacks CPUs which cannot count the event. */
#define UPMC_READING_PARTIAL	(1U << 1)
/* It lacks what happened in a moment after a CPU came or went. */
#define UPMC_READING_GAP	(1U << 2)

struct upmc_reading {
	uint32_t flags;		/* UPMC_READING_* */
	uint16_t state;		/* enum upmc_state */
	uint16_t path;		/* enum upmc_path */
	uint64_t count;		/* never scaled */
	uint64_t enabled_ns;
	uint64_t running_ns;
};

/* The count, scaled up to the whole time if it ran for only part. */
uint64_t upmc_reading_estimate(const struct upmc_reading *reading);
const char *upmc_state_name(unsigned int state);

/* A thread's own counters, without the module */

struct upmc_counter;

/* Open it stopped. */
#define UPMC_COUNTER_STOPPED	(1U << 0)
/* Add the threads and processes that the thread creates from now on. */
#define UPMC_COUNTER_INHERIT	(1U << 1)
/* Never read a register, but always ask the kernel. */
#define UPMC_COUNTER_SYSCALL	(1U << 2)

struct upmc_opts {
	uint32_t size;
	uint32_t flags;		/* UPMC_COUNTER_* */
	int64_t tid;		/* the thread to count; 0 for the caller */
	uint64_t period;	/* the first event overflows after so many; or 0 */
};

/*
 * With NULL options it counts the calling thread from now on. An event without
 * u, k or h counts in user mode, unless it happens only in the kernel, as
 * context switches and tracepoints do. Each item of @events has an index.
 */
struct upmc_counter *upmc_counter_open(const char *events, const struct upmc_opts *opts);
/*
 * Opens the @nr elements of @attrs, of @size bytes each, as one group. They are
 * taken as they are but for read_format, and for disabled after the first.
 */
struct upmc_counter *upmc_counter_open_attrs(const struct perf_event_attr *attrs, unsigned int nr,
					     size_t size, const struct upmc_opts *opts);
/* NULL is ignored. */
void upmc_counter_close(struct upmc_counter *counter);

/*
 * Gives the count since the open or the last reset, and counts on. If the event
 * has been multiplexed it is an estimate, which never goes down. On failure
 * @value is untouched: -ENODATA if the event has not had the hardware at all,
 * -EBUSY if it was pinned and lost it, and -ESTALE in a forked child.
 */
int upmc_counter_read(struct upmc_counter *counter, unsigned int index, uint64_t *value);
/*
 * Fills @readings, an array of @nr elements of @size bytes, with one for each
 * event; those of a group are of one instant. Returns how many that is.
 */
int upmc_counter_read_all(struct upmc_counter *counter, struct upmc_reading *readings,
			  unsigned int nr, size_t size);
/*
 * 1 if upmc_counter_read() by this thread would now read a register; or 0 if it
 * would call read(2), and upmc_error() says why.
 */
int upmc_counter_reads_register(struct upmc_counter *counter, unsigned int index);

/* Each acts on the members of a group at one instant. */
int upmc_counter_start(struct upmc_counter *counter);
int upmc_counter_stop(struct upmc_counter *counter);
int upmc_counter_reset(struct upmc_counter *counter);

/*
 * These three are for an event that was opened with a period.
 *
 * The next overflow comes @period events from now.
 */
int upmc_counter_set_period(struct upmc_counter *counter, unsigned int index, uint64_t period);
/*
 * Starts the event, which must be the first of its group, and has the kernel stop
 * the group at overflow number @overflows. Those left from an earlier call add to it.
 */
int upmc_counter_refresh(struct upmc_counter *counter, unsigned int index, unsigned int overflows);
/*
 * Sends @signal to the thread @tid, or 0 for the caller, at each overflow. Its
 * si_code is POLL_HUP if that stopped the event, or else POLL_IN. Signal 0 ends this.
 */
int upmc_counter_set_signal(struct upmc_counter *counter, unsigned int index, int signal,
			    pid_t tid);
/* The index of the event behind a signal's si_fd, or -ENOENT, which sets no message. */
int upmc_counter_find_fd(const struct upmc_counter *counter, int fd);

unsigned int upmc_counter_nr_events(const struct upmc_counter *counter);
/* NULL if @index is out of range. */
const char *upmc_counter_event_name(const struct upmc_counter *counter, unsigned int index);

/* Sampling, without the module */

struct upmc_ring;

#define UPMC_RING_FREQUENCY	1000
#define UPMC_RING_BYTES		262144
#define UPMC_RING_MAX_BYTES	1073741824

/* Open it stopped. */
#define UPMC_RING_STOPPED	(1U << 0)
/* Add the threads and processes that the sampled ones create from now on. */
#define UPMC_RING_INHERIT	(1U << 1)
/* Begin at the next exec. */
#define UPMC_RING_ON_EXEC	(1U << 2)
/* Sample whatever runs on any online CPU. */
#define UPMC_RING_ALL_CPUS	(1U << 3)
/* Give each sample its call chain. */
#define UPMC_RING_CALLCHAIN	(1U << 4)

/* With no pid, tid, cpus or UPMC_RING_ALL_CPUS, it samples the calling thread. */
struct upmc_ring_opts {
	uint32_t size;
	uint32_t flags;		/* UPMC_RING_* */
	int64_t pid;		/* all the threads of this process */
	int64_t tid;		/* this thread */
	const char *cpus;	/* whatever runs on these, as in "0-3,6" */
	uint64_t period;	/* a sample every so many events */
	uint64_t frequency;	/* or so many a second; by default UPMC_RING_FREQUENCY */
	uint64_t bytes;		/* of each buffer, rounded up; by default UPMC_RING_BYTES */
	uint64_t wakeup_bytes;	/* wake poll() once so many wait; by default, at any record */
};

/* Pass over those that you do not know. */
enum upmc_record_type {
	UPMC_RECORD_OTHER,
	UPMC_RECORD_SAMPLE,
	UPMC_RECORD_MMAP,	/* of code */
	UPMC_RECORD_COMM,
	UPMC_RECORD_FORK,
	UPMC_RECORD_EXIT,
	UPMC_RECORD_LOST,
	UPMC_RECORD_THROTTLE,	/* no samples come until the next type does */
	UPMC_RECORD_UNTHROTTLE,
};

/* The address is the kernel's. */
#define UPMC_RECORD_KERNEL	(1U << 0)
/* The name comes from an exec. */
#define UPMC_RECORD_EXEC	(1U << 1)

/* Only the library makes these, and it may add fields. Those that do not apply are zero. */
struct upmc_record {
	uint32_t type;		/* enum upmc_record_type */
	uint32_t flags;		/* UPMC_RECORD_KERNEL and _EXEC */
	uint64_t time_ns;	/* by CLOCK_MONOTONIC */
	int32_t cpu;		/* this, pid and tid are -1 if unknown */
	int32_t pid;
	int32_t tid;
	int32_t parent_pid;	/* fork, exit */
	int32_t parent_tid;
	uint32_t nr_callers;
	const uint64_t *callers;	/* sample: innermost first, from its address on */
	uint64_t address;	/* sample: the instruction's. mmap: the start. */
	uint64_t period;	/* sample: the events that it stands for */
	uint64_t length;	/* mmap */
	uint64_t offset;	/* mmap: in the file */
	const char *name;	/* mmap: the path. comm: the name. It may hold any bytes. */
	uint64_t lost;		/* lost: how many records */
};

/* @event is one event, in the same modes as for upmc_counter_open(). */
struct upmc_ring *upmc_ring_open(const char *event, const struct upmc_ring_opts *opts);
/* NULL is ignored. */
void upmc_ring_close(struct upmc_ring *ring);
int upmc_ring_start(struct upmc_ring *ring);
int upmc_ring_stop(struct upmc_ring *ring);

/*
 * A non-blocking descriptor, which stays the ring's. After upmc_ring_next() has
 * returned 0, poll() on it waits for new records or for the ring's end.
 */
int upmc_ring_fd(const struct upmc_ring *ring);
/*
 * Returns 1 with the oldest record, which lasts until the next call, or 0 if
 * there is none now. It never blocks. Only one thread at a time may call it.
 */
int upmc_ring_next(struct upmc_ring *ring, const struct upmc_record **record);
/* 1 once upmc_ring_next() has found that all the sampled threads have exited; or else 0. */
int upmc_ring_ended(const struct upmc_ring *ring);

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
/* 1 if the hardware events of the set "default" had started when @device was opened, or else 0. */
int upmc_default_set_holds_counters(const struct upmc_device *device);

struct kpmc_ioc_check_reads;
struct kpmc_ioc_self_test;

/* The ioctls of those names, which <linux/kpmc_self_test.h> describes. */
int upmc_device_check_reads(struct upmc_device *device, struct kpmc_ioc_check_reads *arg);
int upmc_device_self_test(struct upmc_device *device, const struct kpmc_ioc_self_test *arg);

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

enum upmc_owner {
	UPMC_OWNER_KERNEL,	/* a module */
	UPMC_OWNER_FILE,	/* a running program */
	UPMC_OWNER_NAME,	/* nobody: it is UPMC_SET_PERSIST */
};

/*
 * With NULL options: running and pinned, on every CPU. On a hybrid machine the
 * set has an event for each core type that it covers.
 */
struct upmc_set *upmc_set_open(struct upmc_device *device, const char *events,
			       const struct upmc_set_opts *opts);
/* The same, for @nr events of lists that were parsed. */
struct upmc_set *upmc_set_open_events(struct upmc_device *device,
				      const struct upmc_event *const *events, unsigned int nr,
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

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* UPMC_H */
