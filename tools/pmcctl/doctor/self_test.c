// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl doctor --self-test: pmc's figures against known truths, on each core type. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <unistd.h>

#include "doctor.h"
#include "known.h"
#include "print/message.h"
#include "run/device.h"

/* The least of so many calls is taken, since a hypervisor or an SMI may add to any one. */
#define NR_CALLS	32
#define NR_BATCHES	8
#define SLACK		4
/* A caller's own loop and calls, with every mitigation and debugging check. */
#define MAX_CALLER_COST	200
/* Sending the interrupt, and the way to its tracepoint and back, stay in the function's cost. */
#define MAX_IRQ_RESIDUE	(KPMC_TEST_IRQ_INSTRUCTIONS / 4)

#define COLUMNS		"%-34s %16s %9s"

struct hook_test {
	const char *name;
	bool in_kernel;
	unsigned int flags;
};

static const struct hook_test hooks[] = {
	{ "trampoline", true, KPMC_TARGET_TRAMPOLINE | KPMC_TARGET_NO_FALLBACK },
	{ "kretprobe", true, 0 },
	{ "uprobe", false, 0 },
};

static const char *const added_events[] = { "cycles", "branch-misses" };

struct tally {
	unsigned int right, wrong;
};

static void check_range(struct tally *tally, const char *check, const char *what, uint64_t low,
			uint64_t high, uint64_t got)
{
	bool is_right = low <= got && got <= high;
	char *expected, *found = xasprintf("%" PRIu64, got);

	if (high == UINT64_MAX)
		expected = xasprintf("%" PRIu64 " or more", low);
	else if (low == high)
		expected = xasprintf("%" PRIu64, low);
	else
		expected = xasprintf("%" PRIu64 " to %" PRIu64, low, high);
	pr_check(is_right ? OK : FAIL, check, COLUMNS, what, expected, found);
	++*(is_right ? &tally->right : &tally->wrong);
	free(expected);
	free(found);
}

static void fail_with_error(struct tally *tally, const char *check)
{
	pr_check(FAIL, check, "%s", upmc_error());
	tally->wrong++;
}

static void test_kernel_reads(struct tally *tally, struct upmc_device *device)
{
	struct kpmc_ioc_check_reads reads = { .size = sizeof(reads) };

	if (upmc_device_check_reads(device, &reads)) {
		fail_with_error(tally, "kpmc_read");
	} else if (!reads.compared) {
		pr_check(SKIP, "kpmc_read", "others hold every counter");
	} else {
		check_range(tally, "kpmc_read",
			    reads.path == KPMC_PATH_DIRECT ? "direct reads that agree with perf" :
							     "driver reads that agree with perf",
			    reads.compared, reads.compared, reads.agreed);
		pr_check(OK, "kpmc_read", "a read takes %u ns", reads.read_ns);
	}
}

static void test_user_reads(struct tally *tally)
{
	struct upmc_counter *counter = upmc_counter_open("cycles:D", NULL);
	unsigned int agreed = 0;

	if (!counter || upmc_counter_reads_register(counter, 0) != 1) {
		pr_check(SKIP, "libupmc", "%s", upmc_error());
		upmc_counter_close(counter);
		return;
	}
	for (int i = 0; i < NR_CALLS; i++) {
		struct upmc_reading perf;
		uint64_t before, after;

		agreed += !upmc_counter_read(counter, 0, &before) &&
			  upmc_counter_read_all(counter, &perf, 1, sizeof(perf)) == 1 &&
			  !upmc_counter_read(counter, 0, &after) &&
			  before < perf.count && perf.count < after;
	}
	check_range(tally, "libupmc", "direct reads that agree with perf", NR_CALLS, NR_CALLS,
		    agreed);
	upmc_counter_close(counter);
}

/* perf's own count, which is not scaled. Returns false if the counter did not run all along. */
static bool count_since(struct upmc_counter *counter, struct upmc_reading *last, uint64_t *count)
{
	struct upmc_reading then = *last;

	if (upmc_counter_read_all(counter, last, 1, sizeof(*last)) != 1)
		return false;
	*count = last->count - then.count;
	return last->enabled_ns - then.enabled_ns == last->running_ns - then.running_ns;
}

/* The least that @event counts for @times calls, or UINT64_MAX. */
static uint64_t count_calls(const char *event, const struct known *known, enum kpmc_scene scene,
			    unsigned int times)
{
	struct upmc_counter *counter = upmc_counter_open(event, NULL);
	uint64_t least = UINT64_MAX, count;
	struct upmc_reading last = {};

	for (int i = 0; counter && i < NR_BATCHES; i++) {
		count_since(counter, &last, &count);
		if (!call_known(known, scene, times) && count_since(counter, &last, &count))
			least = MIN(least, count);
	}
	upmc_counter_close(counter);
	return least;
}

/* With no probe and no code of the module's, so a failure here is the PMU's or perf's. */
static void test_pmu(struct tally *tally)
{
	const struct known known = {};
	uint64_t empty = count_calls("instructions:uD", &known, KPMC_SCENE_EMPTY, 1);
	uint64_t loop = count_calls("instructions:uD", &known, KPMC_SCENE_ALONE, 1);

	if (empty == UINT64_MAX || loop == UINT64_MAX)
		pr_check(SKIP, "perf", "%s", upmc_error());
	else
		check_range(tally, "perf", "a loop, with no probe", KPMC_TEST_INSTRUCTIONS - SLACK,
			    KPMC_TEST_INSTRUCTIONS + SLACK, loop - empty);
}

struct outcome {
	struct kpmc_calls calls;
	struct kpmc_cost cost;
};

static int measure(const struct known *known, struct upmc_profile *profile, struct outcome *rows)
{
	int err = 0;

	for (enum kpmc_scene scene = 0; !err && scene <= KPMC_SCENE_INTERRUPTED; scene++)
		err = call_known(known, scene, NR_CALLS);
	for (enum role role = 0; !err && role < NR_ROLES; role++) {
		struct kpmc_ioc_profile_read arg = {
			.size = sizeof(arg),
			.row = role,
			.calls = (uintptr_t)&rows[role].calls,
			.calls_size = sizeof(rows->calls),
			.costs = (uintptr_t)&rows[role].cost,
			.nr_costs = 1,
			.cost_size = sizeof(rows->cost),
		};

		err = upmc_profile_read(profile, &arg);
	}
	return err;
}

static void check_rows(struct tally *tally, const char *hook, const struct known *known,
		       const struct outcome *rows)
{
	const uint64_t nr_expected = (uint64_t)NR_CALLS * (NR_ROLES - 1 + KPMC_TEST_CALLEES);
	/* Page faults are counted exactly, so they get no slack. */
	uint64_t leaf = known->faults ? KPMC_TEST_FAULTS : KPMC_TEST_INSTRUCTIONS;
	uint64_t slack = known->faults ? 0 : SLACK,
		 caller_cost = known->faults ? 0 : MAX_CALLER_COST;
	uint64_t alike = MAX(rows[REFERENCE].cost.min, slack), calls = 0;

	for (enum role role = 0; role < NR_ROLES; role++)
		calls += rows[role].calls.calls;
	check_range(tally, hook, "calls", nr_expected, nr_expected, calls);
	check_range(tally, hook, "an empty function", 0, slack, rows[EMPTY].cost.min);
	check_range(tally, hook, "alone", leaf - slack, leaf + slack, rows[ALONE].cost.min);
	check_range(tally, hook, "nested", leaf - slack, leaf + slack, rows[NESTED].cost.min);
	check_range(tally, hook, "a caller of three", KPMC_TEST_CALLEES * leaf,
		    KPMC_TEST_CALLEES * leaf + caller_cost, rows[REFERENCE].cost.min);
	check_range(tally, hook, "the same, with those profiled", alike - slack, alike + slack,
		    rows[CALLER].cost.min);
	check_range(tally, hook, "interrupted", leaf, leaf + (known->faults ? 0 : MAX_IRQ_RESIDUE),
		    rows[INTERRUPTED].cost.min);
	check_range(tally, hook, "such calls marked as disturbed", NR_CALLS, NR_CALLS,
		    rows[INTERRUPTED].calls.disturbed);
	if (known->in_kernel && !known->faults)
		check_range(tally, hook, "taken off for each interrupt", KPMC_TEST_IRQ_INSTRUCTIONS,
			    UINT64_MAX, rows[INTERRUPTED].cost.irq / NR_CALLS);
}

static void count_empty_calls(const struct known *known, uint64_t *counts)
{
	for (size_t i = 0; i < ARRAY_SIZE(added_events); i++) {
		char *event = xasprintf("%s:ukD", added_events[i]);

		counts[i] = count_calls(event, known, KPMC_SCENE_EMPTY, KPMC_TEST_MAX_TIMES);
		free(event);
	}
}

static void print_added_cost(const char *hook, const uint64_t *without, const uint64_t *with)
{
	char *list = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(added_events); i++) {
		double added = ((double)with[i] - (double)without[i]) / KPMC_TEST_MAX_TIMES;
		/* Some PMUs accept an event that they never count. */
		char *item = MAX(with[i], without[i]) == UINT64_MAX || !with[i] ?
			     xasprintf("%s not counted", added_events[i]) :
			     xasprintf("%.1f %s", added, added_events[i]);

		append_text(&list, ", ", item);
		free(item);
	}
	pr_check(OK, hook, "a profiled call adds: %s", list);
	free(list);
}

static void test_hook(struct tally *tally, struct known known, const struct hook_test *hook)
{
	uint64_t without[ARRAY_SIZE(added_events)], with[ARRAY_SIZE(added_events)];
	struct upmc_profile *profile;
	struct outcome rows[NR_ROLES];

	known.in_kernel = hook->in_kernel;
	count_empty_calls(&known, without);
	profile = profile_known(&known, known.faults ? "page-faults" : "instructions", hook->flags);
	/* The kernel lacks it, or lockdown forbids it. */
	if (!profile && (errno == ENOPKG || errno == EACCES)) {
		pr_check(SKIP, hook->name, "%s", upmc_error());
	} else if (!profile || measure(&known, profile, rows)) {
		fail_with_error(tally, hook->name);
	} else {
		check_rows(tally, hook->name, &known, rows);
		count_empty_calls(&known, with);
		print_added_cost(hook->name, without, with);
	}
	upmc_profile_close(profile);
}

/* Returns the CPU, or -1 if this process may run on none that counts @event. */
static int move_to_type(const struct upmc_event *event)
{
	long nr_cpus = sysconf(_SC_NPROCESSORS_CONF);

	for (int cpu = 0; cpu < nr_cpus; cpu++)
		if (upmc_event_counts_on(event, cpu) && move_to(cpu))
			return cpu;
	return -1;
}

static void test_type(struct tally *tally, struct known known, const struct upmc_event *cycles,
		      bool has_pmu)
{
	int cpu = move_to_type(cycles), len = (int)strcspn(cycles->name, "/");
	char *type = cycles->cpus ? xasprintf(", of the type %.*s", len, cycles->name) : NULL;

	putchar('\n');
	if (cpu < 0) {
		pr_check(SKIP, "core type", "this process may run on no CPU%s", type ? type : "");
		free(type);
		return;
	}
	printf("CPU %d%s\n%18s" COLUMNS "\n", cpu, type ? type : "", "",
	       known.faults ? "PAGE FAULTS" : "INSTRUCTIONS", "EXPECTED", "GOT");
	free(type);
	if (has_pmu) {
		test_kernel_reads(tally, known.device);
		test_user_reads(tally);
	}
	if (!known.faults)
		test_pmu(tally);
	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++)
		test_hook(tally, known, &hooks[i]);
}

int self_test(struct upmc_device *device, const struct args *args)
{
	const struct known known = {
		.device = device, .faults = !can_count(device, "instructions"),
	};
	const struct known in_kernel = { .device = device, .in_kernel = true };
	const struct machine *machine = this_machine();
	bool has_pmu = can_count(device, "cycles");
	struct upmc_events *types;
	struct tally tally = {};
	int lock_fd;

	if (call_known(&in_kernel, KPMC_SCENE_EMPTY, 0))
		return pr_lib_err();
	types = upmc_events_parse("cycles");
	if (!types)
		return pr_lib_err();
	/* Two self-tests at once would measure each other's calls. */
	lock_fd = open("/dev/pmc", O_RDONLY | O_CLOEXEC);
	flock(lock_fd, LOCK_EX);

	printf("pmcctl " PMC_VERSION ", kpmc %s, Linux %s, %s, %s\n", upmc_device_version(device),
	       machine->kernel, machine->arch, machine->cpu);
	if (known.faults)
		printf("%s, so the hooks are tested with page faults.\n",
		       has_pmu ? "This PMU does not count instructions" :
				 "This machine has no hardware PMU");
	for (unsigned int i = 0; i < upmc_events_count(types); i++)
		test_type(&tally, known, upmc_events_get(types, i), has_pmu);
	upmc_events_free(types);
	close(lock_fd);

	printf("\n%u right, %u wrong%s\n", tally.right, tally.wrong,
	       tally.wrong ? ": please report all of the above" : "");
	if (flush_output() || tally.wrong)
		return EXIT_FAILURE;
	return tally.right ? EXIT_SUCCESS : pr_err("nothing could be tested");
}
