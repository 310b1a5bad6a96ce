/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The ioctls of /dev/pmc.
 *
 * Every argument starts with its own size, which is not part of the ioctl's
 * number. Structs only grow at the end: the kernel takes missing fields as
 * zero, refuses unknown bytes that are not zero, and zeroes those it does not
 * write. Arrays come with the size of an element and follow the same rule.
 *
 * Errors:
 *  EPERM         no CAP_PERFMON, or the set is not the caller's to control
 *  ENOTTY        unknown ioctl
 *  EFAULT        bad pointer
 *  EINVAL        short struct, unknown flag, non-zero reserved field, bad name
 *                or label, or flags that contradict each other
 *  E2BIG         unknown non-zero bytes, or more than KPMC_MAX_EVENTS events
 *  ENAMETOOLONG  a name or label that is not terminated
 *  EMSGSIZE      an array too short for the answer
 *  ENOENT        no such set
 *  EEXIST        the name is taken
 *  ENOSPC        KPMC_MAX_SETS sets exist
 *  ESRCH         no such task
 *  ENXIO         a CPU that cannot exist here, or that the set does not cover
 *  EOPNOTSUPP    the machine cannot count the event, or kpmc refuses its PMU
 *  EBUSY         a pinned event found no free counter
 */
#ifndef _UAPI_LINUX_KPMC_H
#define _UAPI_LINUX_KPMC_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define KPMC_MAX_EVENTS		16
#define KPMC_MAX_SETS		1024
/* Samples a second, on each CPU or task. */
#define KPMC_MAX_FREQUENCY	50000
/* Both sizes include the terminating NUL. */
#define KPMC_NAME_SIZE		64
#define KPMC_LABEL_SIZE		128

/* With none of USER, KERNEL and HYPERVISOR, an event counts in every mode. */
#define KPMC_EVENT_USER		(1U << 0)
#define KPMC_EVENT_KERNEL	(1U << 1)
/* Pinned even in a KPMC_SET_MULTIPLEX set, as the members of a {group} are. */
#define KPMC_EVENT_PINNED	(1U << 2)
#define KPMC_EVENT_HYPERVISOR	(1U << 3)
/* With neither, a generic, cache or raw event counts in the host, and any other in both. */
#define KPMC_EVENT_HOST		(1U << 4)
#define KPMC_EVENT_GUEST	(1U << 5)
/* perf's exclude_idle and exclusive. */
#define KPMC_EVENT_NO_IDLE	(1U << 6)
#define KPMC_EVENT_EXCLUSIVE	(1U << 7)

/**
 * struct kpmc_event - something to count
 * @type: as in &struct perf_event_attr
 * @flags: KPMC_EVENT_*
 * @config: as in &struct perf_event_attr
 * @config1: likewise
 * @config2: likewise
 * @label: its name in results: printable ASCII without spaces. If empty, one
 *	is made from the numbers.
 */
struct kpmc_event {
	__u32 type;
	__u32 flags;
	__aligned_u64 config;
	__aligned_u64 config1;
	__aligned_u64 config2;
	char label[KPMC_LABEL_SIZE];
};

/* Open it stopped. */
#define KPMC_SET_STOPPED	(1U << 0)
/* Not pinned: take turns on the hardware, and yield it to pinned events. */
#define KPMC_SET_MULTIPLEX	(1U << 1)
/* An event that cannot be counted is reported as unsupported, not refused. */
#define KPMC_SET_LENIENT	(1U << 2)
/* On a task: add the threads and processes that it creates from now on. */
#define KPMC_SET_INHERIT	(1U << 3)
/* On a task: begin at its next exec. */
#define KPMC_SET_ON_EXEC	(1U << 4)
/* Through /dev/pmc: outlive the file. Needs a name. */
#define KPMC_SET_PERSIST	(1U << 5)

/**
 * enum kpmc_state - what a counter is doing
 * @KPMC_STATE_COUNTING: counting, and has had the hardware all along
 * @KPMC_STATE_MULTIPLEXED: counting, but for only part of the time
 * @KPMC_STATE_STOPPED: the set is stopped, or its task has exited
 * @KPMC_STATE_OFFLINE: the CPU is offline
 * @KPMC_STATE_UNSUPPORTED: this CPU does not count the event
 * @KPMC_STATE_EVICTED: it was pinned and lost the hardware. It has no count
 *	until the set is reset.
 */
enum kpmc_state {
	KPMC_STATE_COUNTING,
	KPMC_STATE_MULTIPLEXED,
	KPMC_STATE_STOPPED,
	KPMC_STATE_OFFLINE,
	KPMC_STATE_UNSUPPORTED,
	KPMC_STATE_EVICTED,
};

/**
 * enum kpmc_path - how kpmc_read() gets at a counter
 * @KPMC_PATH_NONE: it cannot
 * @KPMC_PATH_UNPROVEN: the next read compares the register with the driver
 * @KPMC_PATH_DIRECT: from the register
 * @KPMC_PATH_MEMORY: from memory, where the kernel counts software events
 * @KPMC_PATH_DRIVER: through the PMU's driver
 */
enum kpmc_path {
	KPMC_PATH_NONE,
	KPMC_PATH_UNPROVEN,
	KPMC_PATH_DIRECT,
	KPMC_PATH_MEMORY,
	KPMC_PATH_DRIVER,
};

/* There is a count. Without this flag, kpmc_reading.count means nothing. */
#define KPMC_READING_COUNTED	(1U << 0)
/* A total that lacks CPUs which cannot count the event. */
#define KPMC_READING_PARTIAL	(1U << 1)
/*
 * It lacks what happened in a moment after a hotplug, and so do its times. Only
 * the CPU's own PMU can count again before tasks run. A reset clears this.
 */
#define KPMC_READING_GAP	(1U << 2)

/**
 * struct kpmc_reading - one event, on one CPU or in total
 * @flags: KPMC_READING_*
 * @state: &enum kpmc_state
 * @path: &enum kpmc_path; KPMC_PATH_NONE in a total
 * @count: as counted, never scaled
 * @enabled_ns: how long it was meant to count
 * @running_ns: how long it did
 */
struct kpmc_reading {
	__u32 flags;
	__u16 state;
	__u16 path;
	__aligned_u64 count;
	__aligned_u64 enabled_ns;
	__aligned_u64 running_ns;
};

/**
 * enum kpmc_owner - who may start, stop, reset and close a set
 * @KPMC_OWNER_KERNEL: the module that opened it
 * @KPMC_OWNER_FILE: the open file that made it, with which it dies
 * @KPMC_OWNER_NAME: anyone with CAP_PERFMON
 */
enum kpmc_owner {
	KPMC_OWNER_KERNEL,
	KPMC_OWNER_FILE,
	KPMC_OWNER_NAME,
};

#define KPMC_IOC_TYPE		0xd7

/* This kernel's NMI watchdog, when it is on, holds a counter on every CPU. */
#define KPMC_INFO_PERF_WATCHDOG	(1ULL << 0)
/* The hardware events of the set "default" have started. Reading that set starts them. */
#define KPMC_INFO_DEFAULT_SET	(1ULL << 1)

/**
 * struct kpmc_ioc_info - KPMC_IOC_INFO, the one ioctl that needs no capability
 * @size: of this struct
 * @nr_cpus: out: the highest possible CPU number, plus one
 * @flags: out: KPMC_INFO_*
 * @version: out: the module's release
 */
struct kpmc_ioc_info {
	__u32 size;
	__u32 nr_cpus;
	__aligned_u64 flags;
	char version[32];
};

#define KPMC_IOC_INFO		_IO(KPMC_IOC_TYPE, 0x00)

/**
 * struct kpmc_ioc_open - KPMC_IOC_OPEN: make a set
 * @size: of this struct
 * @flags: KPMC_SET_*
 * @events: address of an array of &struct kpmc_event
 * @nr_events: its length
 * @event_size: the size of an element
 * @cpus: address of a bitmap, with CPU n in bit n % 8 of byte n / 8
 * @cpus_size: its size in bytes; 0 for every possible CPU
 * @tid: the thread to count in place of CPUs, in the caller's namespace; or 0
 * @id: out: names the set in other ioctls, and is never reused
 * @failed_event: out, on failure too: the index of the event at fault, or -1
 * @failed_cpu: out, on failure too: the CPU at fault, or -1
 * @name: letters, digits, '_', and after the first also '.' and '-'; or empty
 */
struct kpmc_ioc_open {
	__u32 size;
	__u32 flags;
	__aligned_u64 events;
	__u32 nr_events;
	__u32 event_size;
	__aligned_u64 cpus;
	__u32 cpus_size;
	__s32 tid;
	__aligned_u64 id;
	__s32 failed_event;
	__s32 failed_cpu;
	char name[KPMC_NAME_SIZE];
};

#define KPMC_IOC_OPEN		_IO(KPMC_IOC_TYPE, 0x01)

/**
 * struct kpmc_ioc_control - KPMC_IOC_START, _STOP, _RESET and _CLOSE
 * @size: of this struct
 * @flags: 0
 * @id: the set
 * @failed_event: out: as in &struct kpmc_ioc_open
 * @failed_cpu: out: likewise
 */
struct kpmc_ioc_control {
	__u32 size;
	__u32 flags;
	__aligned_u64 id;
	__s32 failed_event;
	__s32 failed_cpu;
};

#define KPMC_IOC_START		_IO(KPMC_IOC_TYPE, 0x02)
#define KPMC_IOC_STOP		_IO(KPMC_IOC_TYPE, 0x03)
#define KPMC_IOC_RESET		_IO(KPMC_IOC_TYPE, 0x04)
#define KPMC_IOC_CLOSE		_IO(KPMC_IOC_TYPE, 0x05)

/* Read the sum over the set's CPUs, or its task. */
#define KPMC_CPU_TOTAL		(-1)

/**
 * struct kpmc_ioc_read - KPMC_IOC_READ: read every event of a set
 * @size: of this struct
 * @flags: 0
 * @id: the set
 * @readings: address of an array of &struct kpmc_reading to fill
 * @nr_readings: its length; out: how many were filled
 * @reading_size: the size of an element
 * @cpu: a CPU, or KPMC_CPU_TOTAL
 * @reserved: 0
 */
struct kpmc_ioc_read {
	__u32 size;
	__u32 flags;
	__aligned_u64 id;
	__aligned_u64 readings;
	__u32 nr_readings;
	__u32 reading_size;
	__s32 cpu;
	__u32 reserved;
};

#define KPMC_IOC_READ		_IO(KPMC_IOC_TYPE, 0x06)

/* Find the set by name and not by id. */
#define KPMC_DESCRIBE_BY_NAME	(1U << 0)
/* Find the set with the lowest id above the one given. Ids start at 1. */
#define KPMC_DESCRIBE_NEXT	(1U << 1)

/**
 * struct kpmc_ioc_describe - KPMC_IOC_DESCRIBE: find a set and learn about it
 * @size: of this struct
 * @flags: at most one KPMC_DESCRIBE_*
 * @id: in and out
 * @events: address of an array of &struct kpmc_event to fill, or 0
 * @nr_events: its length; out: the number of events in the set
 * @event_size: the size of an element
 * @cpus: address of a bitmap to fill, or 0. It is empty for a task's set.
 * @cpus_size: its size in bytes
 * @tid: out: the counted thread, or 0 if there is none or the caller's
 *	namespace does not show it
 * @set_flags: out: the KPMC_SET_* that it was opened with
 * @owner: out: &enum kpmc_owner
 * @name: in and out. A set opened without a name is called '@' and its id.
 */
struct kpmc_ioc_describe {
	__u32 size;
	__u32 flags;
	__aligned_u64 id;
	__aligned_u64 events;
	__u32 nr_events;
	__u32 event_size;
	__aligned_u64 cpus;
	__u32 cpus_size;
	__s32 tid;
	__u32 set_flags;
	__u32 owner;
	char name[KPMC_NAME_SIZE];
};

#define KPMC_IOC_DESCRIBE	_IO(KPMC_IOC_TYPE, 0x07)

#endif /* _UAPI_LINUX_KPMC_H */
