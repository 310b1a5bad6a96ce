/* SPDX-License-Identifier: GPL-2.0-only */
/* What the test programs share. A helper that cannot do its job ends the test. */
#ifndef SELFTESTS_HELPERS_H
#define SELFTESTS_HELPERS_H

#include <errno.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <upmc.h>

#include "fixture/protocol.h"

#define BIT(n) (1ULL << (n))
#define NO_COUNT UINT64_MAX

#ifdef __aarch64__
#define ON_ARM64	true
#define REGISTER_SWITCH	"/proc/sys/kernel/perf_user_access"
#else
#define ON_ARM64	false
#define REGISTER_SWITCH	"/sys/bus/event_source/devices/cpu/rdpmc"
#endif

/* Ways to count ticks. */
enum source {
	SOURCE_TRACEPOINT,
	SOURCE_FIXTURE_PMU,
	SOURCE_R0,
	SOURCE_R0_LONG,		/* chained, or one 64-bit register */
};

struct kpmc_event tick_event(enum source source);
struct kpmc_event pmu_event(const char *pmu, uint64_t config);

/* An x86 guest has one only with --pmu. */
bool has_pmu(void);
/* How many of its counters are free to count raw event 0. */
unsigned int nr_raw_counters(void);
/* From user mode. By default x86 does, and arm64 does not. */
void allow_register_reads(bool allow);
void set_max_sample_rate(const char *rate);
/* "@item,@item,...", in a buffer that the next call reuses. */
const char *repeated(const char *item, unsigned int nr);

void must(bool ok, const char *what);
void bind_to_cpu(int cpu);
int nr_cpus(void);
void set_online(int cpu, bool online);
void write_file(const char *path, const char *text);
bool file_has(const char *path, const char *word);
uint64_t read_number(const char *path);
void tick(uint64_t amount);
void tick_on(int cpu, uint64_t amount);

/* ioctls that return 0 or a negative errno. */
int call(int fd, unsigned long request, void *arg);
int control(int fd, unsigned long request, uint64_t id);
/* Drops all others from the effective set. */
void keep_capabilities(uint64_t wanted);

/* What exists, whoever made it. */
int count_sets(int fd);
int count_profiles(int fd);
/* On the fixture's functions and regions, or by kprobes anywhere. */
bool has_probes(void);

/* While a test makes the kernel print backtraces. A warning or a bug still ends the guest. */
void hush_console(bool hush);

/* Returns a descriptor that stands for the set, or the API's negative errno. */
int fx_open(struct fx_call call);
int fx_open_one(const char *name, struct kpmc_event event, uint32_t flags, uint64_t cpus);
struct fx_call fx(int set, struct fx_call call);
int fx_do(int set, enum fx_op op);

/* These return the count of event 0, or the API's negative errno. */
int64_t atomic_count(int set);
int64_t sleeping_count(int set, int cpu);
struct kpmc_reading sleeping_reading(int set, int cpu);
/* Takes snapshot 0 or 1. */
int take_snapshot(int set, unsigned int which);

struct debugfs_line {
	bool found;
	char scope[16];
	char event[KPMC_LABEL_SIZE];
	uint64_t count;		/* NO_COUNT for "-" */
	uint64_t enabled_ns;
	uint64_t running_ns;
	char state[16];
};

/* The first line about set @name in cpuN, or in "totals" for KPMC_CPU_TOTAL. */
struct debugfs_line debugfs_line(const char *name, int cpu);
/* Event 0 of set @name, through /dev/pmc. */
struct upmc_reading ioctl_reading(const char *name, int cpu);

/* A child that calls @fn once it is released. */
struct child {
	pid_t pid;
	int go;
};

struct child hold_child(void (*fn)(void));
void run_child(struct child child);

#endif
