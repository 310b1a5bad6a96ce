// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl doctor: what stands in the way of counting, and how to mend it. */
#include <errno.h>
#include <limits.h>
#include <linux/kpmc_self_test.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "doctor.h"
#include "print/message.h"
#include "run/device.h"
#include "symbols/hooks.h"

#define MAX_COUNTERS 64
/* A read takes some tens, and an exit to the hypervisor several hundred at the least. */
#define TRAPPED_NS 250

static struct doctor_options {
	bool self_test;
} options;

static const struct cli_option doctor_options[] = {
	OPT_BOOL(0, "self-test", &options.self_test,
		 "check pmc's figures against known truths on this machine"),
	{},
};

bool pr_check(enum check_status status, const char *check, const char *format, ...)
{
	static const char *const words[] = { "ok", "warn", "FAIL", "skip" };
	static const enum colour colours[] = { GREEN, YELLOW, RED, PLAIN };
	va_list args;

	printf("%s%-5s%s%-13s", colour_code(stdout, colours[status]), words[status],
	       colour_code(stdout, PLAIN), check);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
	return status == FAIL;
}

void pr_fix(const char *text)
{
	printf("%18s-> %s\n", "", text);
}

bool move_to(int cpu)
{
	cpu_set_t *mask = CPU_ALLOC(cpu + 1);
	size_t size = CPU_ALLOC_SIZE(cpu + 1);
	bool moved;

	if (!mask)
		return false;
	CPU_ZERO_S(size, mask);
	CPU_SET_S(cpu, size, mask);
	moved = !sched_setaffinity(0, size, mask);
	CPU_FREE(mask);
	return moved;
}

static bool read_line(const char *path, char *line, int size)
{
	FILE *file = fopen(path, "re");
	bool ok = file && fgets(line, size, file);

	if (file)
		fclose(file);
	return ok;
}

/* @err is from opening the device. */
static bool check_module(const struct upmc_device *device, int err)
{
	if (!device && err != EACCES && err != EPERM)
		return pr_check(FAIL, "module", "%s", upmc_error());
	if (!device)
		return pr_check(OK, "module", "kpmc is loaded");
	if (!strcmp(upmc_device_version(device), PMC_VERSION))
		return pr_check(OK, "module", "kpmc " PMC_VERSION " is loaded");
	pr_check(WARN, "module", "kpmc is %s, but pmcctl is " PMC_VERSION,
		 upmc_device_version(device));
	pr_fix("build both from one release, then reload kpmc");
	return false;
}

static bool check_permissions(struct upmc_device *device)
{
	struct upmc_set *set = device ? upmc_set_next(device, NULL) : NULL;

	upmc_set_close(set);
	if (set || (device && errno == ENOENT))
		return pr_check(OK, "permissions", "/dev/pmc opens, and this process may count");
	pr_check(FAIL, "permissions", "%s", upmc_error());
	pr_fix("other users need both access to /dev/pmc (a udev rule) and CAP_PERFMON");
	return true;
}

/* On a hybrid machine only one of the set's events is this CPU's. */
static enum upmc_path path_on(struct upmc_set *set, int cpu)
{
	struct upmc_reading readings[UPMC_MAX_EVENTS];
	int nr = upmc_set_read(set, cpu, readings, UPMC_MAX_EVENTS, sizeof(*readings));

	for (int i = 0; i < nr; i++)
		if (readings[i].path != UPMC_PATH_NONE)
			return readings[i].path;
	return nr < 0 ? UPMC_PATH_UNPROVEN : UPMC_PATH_NONE;
}

static void report_path(struct upmc_set *set)
{
	int direct = 0, driver = 0, unknown = 0;
	char setting[4];

	for (int cpu = upmc_set_next_cpu(set, -1); cpu >= 0; cpu = upmc_set_next_cpu(set, cpu)) {
		enum upmc_path path = path_on(set, cpu);

		direct += path == UPMC_PATH_DIRECT;
		driver += path == UPMC_PATH_DRIVER;
		unknown += path == UPMC_PATH_UNPROVEN;
	}

	if (!driver && !unknown) {
		pr_check(OK, "read path",
			 "direct: the register agreed with the kernel on %d CPU%s", direct,
			 direct == 1 ? "" : "s");
		return;
	}
	pr_check(WARN, "read path",
		 "CPUs on the slower driver path: %d, direct: %d, not yet tried: %d", driver,
		 direct, unknown);
	if (unknown)
		pr_fix("free a counter, so that the register can be tried");
	else if (read_line("/sys/module/kpmc/parameters/direct", setting, sizeof(setting)) &&
		 *setting == 'N')
		pr_fix("echo 1 > /sys/module/kpmc/parameters/direct");
	else
		pr_fix("counts are still right; please report this CPU model and kernel");
}

/*
 * Pins cycle counters to this thread until one does not fit. Unlike counters
 * pinned to the CPU, they cannot evict anyone's.
 */
static int count_free_here(struct upmc_device *device)
{
	const struct upmc_set_opts opts = { .size = sizeof(opts), .tid = getpid() };
	struct upmc_set *sets[MAX_COUNTERS];
	int nr = 0, err = EBUSY;

	for (; nr < MAX_COUNTERS; nr++) {
		sets[nr] = upmc_set_open(device, "cycles", &opts);
		if (!sets[nr]) {
			err = errno;
			break;
		}
	}
	for (int i = 0; i < nr; i++)
		upmc_set_close(sets[i]);
	return err == EBUSY ? nr : -1;
}

static void report_free_counters(struct upmc_device *device, const struct upmc_set *set)
{
	int least = INT_MAX, least_cpu = -1;

	for (int cpu = upmc_set_next_cpu(set, -1); cpu >= 0; cpu = upmc_set_next_cpu(set, cpu)) {
		int nr = move_to(cpu) ? count_free_here(device) : -1;

		if (nr >= 0 && nr < least) {
			least = nr;
			least_cpu = cpu;
		}
	}
	if (least_cpu < 0) {
		pr_check(SKIP, "counters", "%s", upmc_error());
	} else if (least >= 2) {
		pr_check(OK, "counters", "%d free on every CPU, any cycle counter included", least);
	} else {
		pr_check(WARN, "counters", "%d free on CPU %d", least, least_cpu);
		pr_fix("stop a pinned set ('pmcctl show'), or another perf user's pinned events");
	}
}

/* On the CPU that this thread has been bound to. */
static void report_read_time(struct upmc_device *device)
{
	struct kpmc_ioc_check_reads reads = { .size = sizeof(reads) };

	if (upmc_device_check_reads(device, &reads)) {
		pr_check(SKIP, "read time", "%s", upmc_error());
	} else if (!reads.compared) {
		pr_check(SKIP, "read time", "others hold every counter");
	} else if (reads.read_ns < TRAPPED_NS) {
		pr_check(OK, "read time", "%u ns", reads.read_ns);
	} else {
		pr_check(WARN, "read time", "%u ns, as when a hypervisor traps every read",
			 reads.read_ns);
		pr_fix("a profiled call reads each event twice, so keep to few and use --every");
		pr_fix("trust instructions: each trap disturbs cycles, caches and the clocks");
	}
}

static void check_pmu(struct upmc_device *device)
{
	const struct upmc_set_opts opts = { .size = sizeof(opts), .flags = UPMC_SET_MULTIPLEX };
	struct upmc_set *set = upmc_set_open(device, "cycles", &opts);

	if (!set) {
		pr_check(WARN, "PMU", "%s", upmc_error());
		pr_check(SKIP, "counters", "software events need none");
		pr_check(OK, "read path",
			 "software events from memory, and clocks by their driver");
		return;
	}
	pr_check(OK, "PMU", "hardware events can be counted: 'pmcctl list' shows which");
	report_free_counters(device, set);
	report_path(set);
	upmc_set_close(set);
	report_read_time(device);
}

static void check_trampolines(void)
{
	if (module_has_trampolines() && can_read_btf()) {
		pr_check(OK, "fast hook", "functions that have BTF get trampolines");
		return;
	}
	pr_check(WARN, "fast hook",
		 "every function gets a kretprobe, which costs several times more");
	if (module_has_trampolines() && !access(BTF_DIRECTORY "vmlinux", R_OK))
		pr_fix("build pmcctl with a libbpf that can read this kernel's BTF: 1.0 or later");
	else if (module_has_trampolines())
		pr_fix("use a kernel with CONFIG_DEBUG_INFO_BTF");
	else if (!access(TRAMPOLINES_PARAMETER, F_OK))
		pr_fix("load this release's kpmc_trampoline, then kpmc without trampolines=0");
	else
		pr_fix("use a kernel with ftrace's direct calls, and no CFI or LTO");
}

static void check_default_set(const struct upmc_device *device)
{
	if (!upmc_default_set_holds_counters(device)) {
		pr_check(OK, "default set", "it holds no counter");
		return;
	}
	pr_check(WARN, "default set", "it is counting, so perf may have to share counters with it");
	pr_fix("to free them, reload kpmc; with events= it has no such set");
}

static void check_watchdog(const struct upmc_device *device)
{
	if (!upmc_watchdog_holds_counter(device)) {
		pr_check(OK, "watchdog", "the NMI watchdog holds no counter");
		return;
	}
	pr_check(WARN, "watchdog", "the NMI watchdog %s a counter on every CPU",
		 device ? "holds" : "is on, and may hold");
	pr_fix("to free it: sysctl kernel.nmi_watchdog=0");
}

static void check_lockdown(void)
{
	static const char path[] = "/sys/kernel/security/lockdown";
	char levels[128];

	if (!read_line(path, levels, sizeof(levels))) {
		if (errno == ENOENT && !access("/sys/kernel/security/lsm", F_OK)) {
			pr_check(OK, "lockdown", "not in this kernel");
			return;
		}
		pr_check(SKIP, "lockdown", "cannot read %s", path);
		pr_fix("mount -t securityfs none /sys/kernel/security");
	} else if (strstr(levels, "[none]")) {
		pr_check(OK, "lockdown", "none");
	} else if (strstr(levels, "[integrity]")) {
		pr_check(OK, "lockdown", "integrity: everything works, but modules must be signed");
		pr_fix("sign kpmc's modules and your own with an enrolled key (mokutil --import)");
	} else {
		pr_check(WARN, "lockdown",
			 "confidentiality: counting works, but kprobes are refused");
		pr_fix("boot with lockdown=integrity to use probes");
	}
}

static int check_all(void)
{
	struct upmc_device *device = upmc_device_open();
	bool failed = check_module(device, errno);

	if (failed)
		pr_check(SKIP, "permissions", "needs the module");
	else
		failed = check_permissions(device);
	if (failed) {
		pr_check(SKIP, "PMU", "needs the module, and permission");
		pr_check(SKIP, "counters", "likewise");
	} else {
		check_pmu(device);
		check_trampolines();
		check_default_set(device);
	}
	check_watchdog(device);
	check_lockdown();
	upmc_device_close(device);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run(const struct args *args)
{
	return options.self_test ? with_device(self_test, args) : check_all();
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "check this machine, and say how to mend what is wrong",
	.synopsis = "[--self-test]",
	.details = "Checks the module, permissions, the PMU, free counters, how handlers read\n"
		   "them, the fast hook, the default set, the NMI watchdog and lockdown.\n"
		   "Exits 1 if nothing can be counted.\n"
		   "\n"
		   "With --self-test it measures functions of known cost through each hook, on\n"
		   "each core type, and exits 1 if a figure is wrong.",
	.example = "pmcctl doctor",
	.options = doctor_options,
	.run = run,
};
