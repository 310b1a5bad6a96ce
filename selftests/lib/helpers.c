// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <linux/kpmc_profile.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "helpers.h"

void must(bool ok, const char *what)
{
	if (ok)
		return;
	fprintf(stderr, "# %s: %m\n", what);
	abort();
}

void write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);

	must(fd >= 0 && write(fd, text, strlen(text)) > 0, path);
	close(fd);
}

bool file_has(const char *path, const char *word)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char text[4096] = "";
	bool found = fd >= 0 && read(fd, text, sizeof(text) - 1) > 0 && strstr(text, word);

	if (fd >= 0)
		close(fd);
	return found;
}

uint64_t read_number(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char text[32] = "";

	must(fd >= 0 && read(fd, text, sizeof(text) - 1) > 0, path);
	close(fd);
	return strtoull(text, NULL, 10);
}

struct kpmc_event pmu_event(const char *pmu, uint64_t config)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/bus/event_source/devices/%s/type", pmu);
	return (struct kpmc_event){ .type = read_number(path), .config = config };
}

#ifdef __aarch64__
bool has_pmu(void)
{
	return true;
}

unsigned int nr_raw_counters(void)
{
	return 6;
}
#else
bool has_pmu(void)
{
	return !access("/sys/bus/event_source/devices/cpu", F_OK);
}

/* On Intel, the NMI watchdog has a fixed counter. */
unsigned int nr_raw_counters(void)
{
	const char *watchdog = "/proc/sys/kernel/nmi_watchdog";

	if (file_has("/proc/cpuinfo", "GenuineIntel"))
		return 4;
	return 6 - (!access(watchdog, F_OK) && read_number(watchdog));
}
#endif

void allow_register_reads(bool allow)
{
	write_file(REGISTER_SWITCH, allow ? "1" : "0");
}

/* It can be set only while the kernel may lower it too. */
void set_max_sample_rate(const char *rate)
{
	write_file("/proc/sys/kernel/perf_cpu_time_max_percent", "25");
	write_file("/proc/sys/kernel/perf_event_max_sample_rate", rate);
	write_file("/proc/sys/kernel/perf_cpu_time_max_percent", "0");
}

const char *repeated(const char *item, unsigned int nr)
{
	static char list[256];
	size_t len = 0;

	while (nr--)
		len += snprintf(list + len, sizeof(list) - len, "%s%s", len ? "," : "", item);
	return list;
}

struct kpmc_event tick_event(enum source source)
{
	if (source == SOURCE_TRACEPOINT)
		return pmu_event("tracepoint",
				 read_number("/sys/kernel/tracing/events/pmc_fixture/tick/id"));
	if (source == SOURCE_FIXTURE_PMU)
		return pmu_event("fixture_cpu", FX_PMU_ANY_CPU);
	return (struct kpmc_event){ .type = PERF_TYPE_RAW, .config1 = source == SOURCE_R0_LONG };
}

void bind_to_cpu(int cpu)
{
	cpu_set_t mask;

	CPU_ZERO(&mask);
	CPU_SET(cpu, &mask);
	must(!sched_setaffinity(0, sizeof(mask), &mask), "sched_setaffinity");
}

int nr_cpus(void)
{
	return (int)sysconf(_SC_NPROCESSORS_CONF);
}

void set_online(int cpu, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	write_file(path, online ? "1" : "0");
}

static int open_fixture(void)
{
	int fd = open("/dev/pmc-fixture", O_RDWR | O_CLOEXEC);

	must(fd >= 0, "/dev/pmc-fixture");
	return fd;
}

struct fx_call fx(int set, struct fx_call call)
{
	must(!ioctl(set, FX_IOC_CALL, &call), "the fixture's ioctl");
	return call;
}

int fx_do(int set, enum fx_op op)
{
	return fx(set, (struct fx_call){ .op = op }).result;
}

int fx_open(struct fx_call call)
{
	int set = open_fixture();

	call.op = FX_OPEN;
	if (!call.name[0])
		snprintf(call.name, sizeof(call.name), "test-%d-%d", getpid(), set);
	call = fx(set, call);
	if (!call.result)
		return set;
	close(set);
	return call.result;
}

int fx_open_one(const char *name, struct kpmc_event event, uint32_t flags, uint64_t cpus)
{
	struct fx_call call = { .event = event, .nr_events = 1, .flags = flags, .cpus = cpus };

	snprintf(call.name, sizeof(call.name), "%s", name);
	return fx_open(call);
}

void tick(uint64_t amount)
{
	int fd = open_fixture();

	fx(fd, (struct fx_call){ .op = FX_TICK, .amount = amount });
	close(fd);
}

void tick_on(int cpu, uint64_t amount)
{
	bind_to_cpu(cpu);
	tick(amount);
}

int64_t atomic_count(int set)
{
	struct fx_call call = fx(set, (struct fx_call){ .op = FX_READ });

	must(!call.result || call.value == FX_UNTOUCHED, "a failed read left a value");
	return call.result ? call.result : (int64_t)call.value;
}

int take_snapshot(int set, unsigned int which)
{
	/* Every other read overwrites the fixture's snapshot 0. */
	return fx(set, (struct fx_call){ .op = FX_READ, .snapshot = 1 + which }).snapshot_result;
}

int64_t sleeping_count(int set, int cpu)
{
	struct fx_call call = fx(set, (struct fx_call){ .op = FX_READ_SLEEPING, .cpu = cpu });

	return call.result ? call.result : (int64_t)call.reading.count;
}

struct kpmc_reading sleeping_reading(int set, int cpu)
{
	return fx(set, (struct fx_call){ .op = FX_READ_SLEEPING, .cpu = cpu }).reading;
}

static uint64_t parse_count(const char *text)
{
	char *end;
	uint64_t value = strtoull(text, &end, 10);

	must(*text >= '0' && *text <= '9' && !*end, text);
	return value;
}

struct debugfs_line debugfs_line(const char *name, int cpu)
{
	char path[64] = "/sys/kernel/debug/pmc/totals";
	char text[512], set[KPMC_NAME_SIZE], count[32], enabled[32], running[32], extra[2];
	struct debugfs_line line = {};
	FILE *file;

	if (cpu != KPMC_CPU_TOTAL)
		snprintf(path, sizeof(path), "/sys/kernel/debug/pmc/cpu%d", cpu);
	file = fopen(path, "re");
	must(file, path);
	while (!line.found && fgets(text, sizeof(text), file)) {
		int columns = sscanf(text, "%15s %63s %127s %31s %31s %31s %15s %1s", line.scope,
				     set, line.event, count, enabled, running, line.state, extra);

		must(columns == 7, text);
		line.count = strcmp(count, "-") != 0 ? parse_count(count) : NO_COUNT;
		line.enabled_ns = parse_count(enabled);
		line.running_ns = parse_count(running);
		line.found = !strcmp(set, name);
	}
	fclose(file);
	return line.found ? line : (struct debugfs_line){ .count = NO_COUNT };
}

struct upmc_reading ioctl_reading(const char *name, int cpu)
{
	struct upmc_reading readings[UPMC_MAX_EVENTS];
	struct upmc_device *device = upmc_device_open();
	struct upmc_set *set = device ? upmc_set_find(device, name) : NULL;

	must(set && upmc_set_read(set, cpu, readings, UPMC_MAX_EVENTS, sizeof(*readings)) > 0,
	     upmc_error());
	upmc_set_close(set);
	upmc_device_close(device);
	return readings[0];
}

struct child hold_child(void (*fn)(void))
{
	struct child child;
	int ends[2];
	char byte;

	must(!pipe2(ends, O_CLOEXEC), "pipe");
	child.pid = fork();
	must(child.pid >= 0, "fork");
	if (!child.pid) {
		close(ends[1]);
		if (read(ends[0], &byte, 1) == 1)
			fn();
		_exit(0);
	}
	close(ends[0]);
	child.go = ends[1];
	return child;
}

void run_child(struct child child)
{
	int status;

	must(write(child.go, "", 1) == 1, "releasing the child");
	close(child.go);
	must(waitpid(child.pid, &status, 0) == child.pid && !status, "the child");
}

int call(int fd, unsigned long request, void *arg)
{
	return ioctl(fd, request, arg) ? -errno : 0;
}

int control(int fd, unsigned long request, uint64_t id)
{
	struct kpmc_ioc_control arg = { .size = sizeof(arg), .id = id };

	return call(fd, request, &arg);
}

void keep_capabilities(uint64_t wanted)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[2];

	must(!syscall(SYS_capget, &header, data), "capget");
	data[0].effective = (uint32_t)wanted;
	data[1].effective = (uint32_t)(wanted >> 32);
	must(!syscall(SYS_capset, &header, data), "capset");
}

int count_sets(int fd)
{
	struct kpmc_ioc_describe arg = { .size = sizeof(arg), .flags = KPMC_DESCRIBE_NEXT };
	int nr = 0;

	while (!call(fd, KPMC_IOC_DESCRIBE, &arg))
		nr++;
	return nr;
}

int count_profiles(int fd)
{
	struct kpmc_ioc_profile_describe arg = { .size = sizeof(arg), .flags = KPMC_DESCRIBE_NEXT };
	int nr = 0;

	while (!call(fd, KPMC_IOC_PROFILE_DESCRIBE, &arg))
		nr++;
	return nr;
}

bool has_probes(void)
{
	return file_has("/sys/kernel/debug/kprobes/list", " ") ||
	       file_has("/sys/kernel/tracing/enabled_functions", "fxc_") ||
	       file_has("/sys/kernel/debug/pmc/regions", "measured");
}

void hush_console(bool hush)
{
	write_file("/proc/sys/kernel/printk", hush ? "1" : "7");
}
