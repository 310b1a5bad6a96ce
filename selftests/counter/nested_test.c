// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads from probes all over perf and the PMU drivers: each is
 * exact or refused, and the count stays right.
 */
#include <fcntl.h>
#include <sched.h>
#include <sys/syscall.h>

#include "sources.h"

/* At least as many as one sleeping read runs into. */
#define HITS_PER_READ 200

/* Each kernel inlines or renames some of these. */
static const char *const functions[] = {
	"event_sched_in", "event_sched_out", "merge_sched_in", "__perf_event_read",
	"fx_pmu_read", "fx_pmu_start", "fx_pmu_add", "fx_pmu_del",
	"cpu_clock_event_add", "cpu_clock_event_del", "cpu_clock_event_read",
#ifdef __aarch64__
	"armpmu_add", "armpmu_del", "armpmu_start", "armpmu_stop", "armpmu_event_update",
	"armpmu_event_set_period", "armv8pmu_write_counter", "armv8pmu_handle_irq",
#else
	"x86_pmu_add", "x86_pmu_del", "x86_pmu_start", "x86_pmu_stop", "x86_perf_event_update",
	"x86_perf_event_set_period", "x86_pmu_handle_irq", "intel_pmu_save_and_restart",
#endif
};

/* Has perf read the set, take it off the PMU and put it back. */
static void stir(int set, struct kpmc_event event)
{
	struct perf_event_attr attr = {
		.type = event.type, .size = sizeof(attr), .config = event.config, .pinned = 1,
	};
	int rival = (int)syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);

	must(rival >= 0, "perf_event_open");
	tick(100);
	sleeping_count(set, KPMC_CPU_TOTAL);
	tick(100);
	atomic_count(set);
	close(rival);
	tick(100);
	usleep(20000);
}

static void storm_of_ticks(struct __test_metadata *_metadata, struct kpmc_event event, pid_t tid)
{
	int set = fx_open((struct fx_call){ .event = event, .nr_events = 1, .tid = tid,
					    .cpus = tid ? 0 : BIT(0) });
	struct fx_tally tally;
	uint64_t ticks = 0;

	fx_do(set, FX_AIM);
	for (int round = 0; round < 3; round++) {
		stir(set, event);
		ticks += 300;
		if (event.type == PERF_TYPE_RAW)
			ticks += fx(set, (struct fx_call){ .op = FX_WRAP }).value;
	}
	/* A driver's read uses up the ticks, so let each probe in turn be the first. */
	for (int hits = 0; !tid && hits < HITS_PER_READ; hits++, ticks++) {
		fx(set, (struct fx_call){ .op = FX_LULL, .amount = UINT64_MAX });
		tick(1);
		fx(set, (struct fx_call){ .op = FX_LULL, .amount = hits });
		sleeping_count(set, KPMC_CPU_TOTAL);
	}
	tally = fx(set, (struct fx_call){ .op = FX_CALM }).tally;
	TH_LOG("%llu exact, %llu refused", tally.exact, tally.refused);
	EXPECT_LT(300, tally.exact + tally.refused);
	EXPECT_EQ(0, tally.wrong);
	EXPECT_EQ(ticks, atomic_count(set));
	EXPECT_EQ(ticks, sleeping_count(set, KPMC_CPU_TOTAL));
}

TEST_F(ticks, probes_inside_perf_on_a_cpu)
{
	storm_of_ticks(_metadata, self->event, 0);
}

TEST_F(ticks, probes_inside_perf_on_a_task)
{
	storm_of_ticks(_metadata, self->event, getpid());
}

/* A read just before the clock restarts would add all the time that we slept. */
TEST(probes_inside_the_clock)
{
	int set = fx_open((struct fx_call){ .list = "cpu-clock", .tid = getpid() });
	struct kpmc_reading reading;
	struct fx_tally tally;

	bind_to_cpu(0);
	fx(set, (struct fx_call){ .op = FX_AIM, .flags = 1 });
	for (int round = 0; round < 3; round++) {
		usleep(300000);
		EXPECT_LT(0, atomic_count(set));
	}
	tally = fx(set, (struct fx_call){ .op = FX_CALM }).tally;
	reading = sleeping_reading(set, KPMC_CPU_TOTAL);
	EXPECT_LT(0, tally.refused);
	EXPECT_EQ(0, tally.wrong);
	EXPECT_GT(reading.running_ns + 200000000, reading.count);
}

/* Placing the probes is slow, so all the tests share them. */
int main(int argc, char **argv)
{
	int storm = open("/dev/pmc-fixture", O_RDWR);
	uint64_t probes = 0;

	for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
		struct fx_call call = { .op = FX_STORM };

		snprintf(call.list, sizeof(call.list), "%s", functions[i]);
		probes += fx(storm, call).value;
	}
	must(probes > 200, "too few probes");
	/*
	 * Switching a counted task in can hit so many that it takes a whole tick.
	 * If the next wake-up preempted it again, it would never get further.
	 */
	must(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }), "SCHED_FIFO");
	return test_harness_run(argc, argv);
}
