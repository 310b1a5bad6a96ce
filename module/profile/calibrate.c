// SPDX-License-Identifier: GPL-2.0-only
/*
 * Measures what the probes themselves count, with the real handlers on an empty
 * function, the leaf. An outer call is measured around it three ways: around a
 * twin that has no probe, around the leaf, and around the leaf when that is
 * passed over. The leaf's own reading is the overhead inside a call, and the
 * differences between the others are what a caller sees.
 *
 * A user function has any number of breakpoints, so there it is one hit that is
 * measured: the outer call is around a twin, and around a breakpoint of each variant.
 *
 * Each core type is calibrated apart, since the same probes take other cycles there.
 */
#include <linux/kthread.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/semaphore.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "calibrate.h"
#include "calibrate_irq.h"
#include "common/events.h"
#include "profile/state/row.h"

#define MAX_READINGS	64
#define MIN_READINGS	8
/* Disturbed readings are dropped, and on a busy machine that may be most. */
#define MAX_ROUNDS	(32 * MAX_READINGS)
/* Any more are taken for the first. */
#define MAX_CORE_TYPES	4

enum trial {
	TRIAL_LEAF,
	TRIAL_AROUND_TWIN,
	TRIAL_AROUND_LEAF,
	TRIAL_AROUND_PASSED,
	NR_TRIALS,

	/* Those of uprobes, which have no use for the first. */
	TRIAL_AROUND_STEPPED = TRIAL_AROUND_LEAF,
	TRIAL_AROUND_EMULATED = TRIAL_AROUND_PASSED,
};

/* Only the handlers of @task write to it, or while that waits, those of @thread. */
struct kpmc_trials {
	struct task_struct *task;
	struct task_struct *thread;
	struct completion thread_done;
	void (*thread_work)(struct kpmc_profile *profile);
	int err;			/* of that work */
	enum trial first;
	unsigned int nr_types;
	unsigned int first_cpu[MAX_CORE_TYPES];
	unsigned int nr[MAX_CORE_TYPES][NR_TRIALS];
	s64 readings[][MAX_CORE_TYPES][NR_TRIALS][MAX_READINGS];	/* by event */
};

struct overheads {
	struct kpmc_overhead of[MAX_CORE_TYPES][KPMC_MAX_EVENTS];
};

/*
 * Two probes on one specimen would measure each other. This is no mutex because
 * lockdep makes every trap dearer for each lock that is held.
 */
static struct semaphore specimens_free = __SEMAPHORE_INITIALIZER(specimens_free, 1);

size_t kpmc_calibration_size(unsigned int nr_events)
{
	return sizeof(struct kpmc_trials) +
	       nr_events * sizeof_field(struct kpmc_trials, readings[0]);
}

bool kpmc_is_calibrating(const struct kpmc_profile *profile)
{
	return profile->trials->task == current || READ_ONCE(profile->trials->thread) == current;
}

/* CPUs are of one type if one PMU counts for them. Those that are offline go with the first. */
static void find_core_types(struct kpmc_profile *profile)
{
	struct kpmc_trials *trials = profile->trials;
	int pmus[MAX_CORE_TYPES], cpu;

	for_each_possible_cpu(cpu) {
		int pmu = kpmc_set_core_pmu(profile->set, cpu);
		unsigned int type = 0;

		while (type < trials->nr_types && pmus[type] != pmu)
			type++;
		if (pmu < 0 || type == MAX_CORE_TYPES)
			continue;
		if (type == trials->nr_types) {
			pmus[type] = pmu;
			trials->first_cpu[trials->nr_types++] = cpu;
		}
		per_cpu_ptr(profile->cpus, cpu)->core_type = type;
	}
}

static enum trial trial_of(const struct kpmc_profile *profile, const struct kpmc_frame *frame)
{
	if (frame->site == kpmc_leaf_specimen(profile))
		return TRIAL_LEAF;
	if (frame->flags & KPMC_FRAME_HAS_CALLEE)
		return TRIAL_AROUND_LEAF;
	return frame->flags & KPMC_FRAME_PASSED_OVER ? TRIAL_AROUND_PASSED : TRIAL_AROUND_TWIN;
}

void kpmc_note_uprobe_trial(struct kpmc_frame *outer, enum kpmc_uprobe_variant variant)
{
	outer->flags |= variant == KPMC_UPROBE_STEPPED ? KPMC_FRAME_HAS_CALLEE :
							 KPMC_FRAME_PASSED_OVER;
}

void kpmc_note_trial(const struct kpmc_cpu *cpu, const struct kpmc_frame *frame)
{
	struct kpmc_trials *trials = cpu->profile->trials;
	enum trial trial = trial_of(cpu->profile, frame);
	unsigned int at;

	if (frame->flags & KPMC_FRAME_DISTURBED)
		return;
	/* The latest are kept, since the first have cold caches. */
	at = trials->nr[cpu->core_type][trial]++ % MAX_READINGS;
	for (unsigned int i = 0; i < cpu->nr_events; i++)
		trials->readings[i][cpu->core_type][trial][at] = frame->ledger[i].own;
}

static unsigned int fewest_readings(const struct kpmc_trials *trials, unsigned int type)
{
	unsigned int fewest = UINT_MAX;

	for (enum trial trial = trials->first; trial < NR_TRIALS; trial++)
		fewest = min(fewest, READ_ONCE(trials->nr[type][trial]));
	return fewest;
}

static int compare(const void *a, const void *b)
{
	return (*(const s64 *)a > *(const s64 *)b) - (*(const s64 *)a < *(const s64 *)b);
}

static s64 percentile(struct kpmc_trials *trials, unsigned int type, unsigned int event,
		      enum trial trial, unsigned int percent)
{
	unsigned int nr = min_t(unsigned int, trials->nr[type][trial], MAX_READINGS);
	s64 *readings = trials->readings[event][type][trial];

	sort(readings, nr, sizeof(*readings), compare, NULL);
	return readings[nr * percent / 100];
}

static struct kpmc_overhead overhead_of(struct kpmc_trials *trials, unsigned int type,
					unsigned int event)
{
	enum trial inner = trials->first == TRIAL_LEAF ? TRIAL_LEAF : TRIAL_AROUND_STEPPED;
	s64 bare = percentile(trials, type, event, TRIAL_AROUND_TWIN, 50);

	return (struct kpmc_overhead){
		.inside = percentile(trials, type, event, inner, 50),
		.around = percentile(trials, type, event, TRIAL_AROUND_LEAF, 50) - bare,
		.passed = percentile(trials, type, event, TRIAL_AROUND_PASSED, 50) - bare,
		.spread = percentile(trials, type, event, inner, 90) -
			  percentile(trials, type, event, inner, 10),
	};
}

/*
 * A type may have no readings: it cannot count the events, and so measures no call, or
 * the caller may not run its user specimens there. It gets the figures of another.
 */
static int work_out(struct kpmc_profile *profile, struct overheads *overheads)
{
	struct kpmc_trials *trials = profile->trials;
	unsigned int best = 0;

	for (unsigned int type = 1; type < trials->nr_types; type++)
		if (fewest_readings(trials, type) > fewest_readings(trials, best))
			best = type;
	if (fewest_readings(trials, best) < MIN_READINGS)
		return -ENODATA;
	for (unsigned int type = 0; type < trials->nr_types; type++) {
		unsigned int from = fewest_readings(trials, type) < MIN_READINGS ? best : type;

		for (unsigned int i = 0; i < profile->nr_events; i++)
			overheads->of[type][i] = overhead_of(trials, from, i);
	}
	return 0;
}

static void set_overheads(struct kpmc_site *site, const struct overheads *overheads)
{
	int id;

	for_each_possible_cpu(id) {
		const struct kpmc_cpu *cpu = per_cpu_ptr(site->cpus, id);

		for (unsigned int i = 0; i < cpu->nr_events; i++)
			*kpmc_overhead(cpu, site, i) = overheads->of[cpu->core_type][i];
	}
	site->calibrated = true;
	cond_resched();
}

static void ready_specimen(struct kpmc_site *site, const struct kpmc_hook *hook, u32 every)
{
	site->hook = hook;
	site->pairing = hook ? hook->pairing : KPMC_PAIR_BY_HANDLE;
	site->every = every;
}

/* The outer call needs no hook here: its overhead is the same all three ways. */
static noinline void call_within_outer(struct kpmc_profile *profile, bool hooked)
{
	struct kpmc_site *outer = kpmc_outer_specimen(profile), *leaf = kpmc_leaf_specimen(profile);
	u64 mark = kpmc_call_enter(outer, KPMC_LEVEL_TASK, 0, (struct kpmc_caller){});

	leaf->hook->call_specimen(leaf, hooked);
	kpmc_call_leave(outer, mark);
}

static void run_rounds(struct kpmc_profile *profile)
{
	unsigned int type = raw_cpu_ptr(profile->cpus)->core_type;

	for (int i = 0; i < MAX_ROUNDS; i++) {
		if (fewest_readings(profile->trials, type) >= MAX_READINGS + 8)
			break;
		call_within_outer(profile, false);
		call_within_outer(profile, true);
		call_within_outer(profile, true);
		cond_resched();
	}
}

/* Not a work item, in which lockdep would see locks held. */
static int calibration_thread(void *data)
{
	struct kpmc_profile *profile = data;

	WRITE_ONCE(profile->trials->thread, current);
	profile->trials->thread_work(profile);
	WRITE_ONCE(profile->trials->thread, NULL);
	kthread_complete_and_exit(&profile->trials->thread_done, 0);
}

static int on_each_core_type(struct kpmc_profile *profile, void (*work)(struct kpmc_profile *))
{
	struct kpmc_trials *trials = profile->trials;

	trials->thread_work = work;
	for (unsigned int type = 0; type < trials->nr_types; type++) {
		struct task_struct *thread = kthread_run_on_cpu(calibration_thread, profile,
								trials->first_cpu[type], "kpmc/%u");

		if (IS_ERR(thread))
			return PTR_ERR(thread);
		wait_for_completion(&trials->thread_done);
	}
	return trials->err;
}

static int run_trials(struct kpmc_profile *profile, struct overheads *overheads)
{
	struct kpmc_trials *trials = profile->trials;

	memset(trials->nr, 0, sizeof(trials->nr));
	if (trials->nr_types > 1)
		return on_each_core_type(profile, run_rounds) ?: work_out(profile, overheads);
	run_rounds(profile);
	return work_out(profile, overheads);
}

/* The overhead of one variant of one hook. */
struct finding {
	struct overheads alone;
	struct overheads crowded;
	unsigned int crowd;		/* 0 until a target needs it measured */
	struct overheads of_site;
};

static int apply(struct kpmc_site *site, struct finding *finding)
{
	struct kpmc_profile *profile = site->profile;
	struct kpmc_site *leaf = kpmc_leaf_specimen(profile);
	unsigned int crowding = site->hook->crowding ? site->hook->crowding(site, leaf) : 0;

	if (crowding && !finding->crowd) {
		int err;

		finding->crowd = site->hook->crowd_specimen(leaf);
		err = finding->crowd ? run_trials(profile, &finding->crowded) : -ENOMEM;
		if (err)
			return err;
	}
	for (unsigned int type = 0; type < profile->trials->nr_types; type++) {
		for (unsigned int i = 0; i < profile->nr_events; i++) {
			struct kpmc_overhead overhead = finding->alone.of[type][i];
			s64 more = finding->crowded.of[type][i].around - overhead.around;
			s64 search = crowding && more > 0 ? more * crowding / finding->crowd : 0;

			/* The search comes before our handler, so only a caller sees it. */
			overhead.around += search;
			overhead.passed += search;
			finding->of_site.of[type][i] = overhead;
		}
	}
	set_overheads(site, &finding->of_site);
	return 0;
}

static bool is_like(const struct kpmc_site *site, const struct kpmc_site *model)
{
	return site->hook == model->hook && site->variant == model->variant;
}

static int calibrate_variant(struct kpmc_profile *profile, const struct kpmc_site *model)
{
	struct finding *finding = kzalloc(sizeof(*finding), GFP_KERNEL_ACCOUNT);
	struct kpmc_site *leaf = kpmc_leaf_specimen(profile);
	int err;

	if (!finding)
		return -ENOMEM;
	ready_specimen(leaf, model->hook, 2);
	leaf->variant = model->variant;
	err = leaf->hook->attach_specimen(leaf);
	if (!err) {
		err = run_trials(profile, &finding->alone);
		kpmc_for_each_target(profile, site)
			if (!err && is_like(site, model))
				err = apply(site, finding);
		kpmc_detach(leaf->hook, leaf, 1);
	}
	kfree(finding);
	return err;
}

static int calibrate_kernel_hooks(struct kpmc_profile *profile)
{
	int err = down_killable(&specimens_free);

	if (err)
		return err;
	kpmc_for_each_target(profile, site)
		if (!err && site->hook && site->hook->attach_specimen && !site->calibrated)
			err = calibrate_variant(profile, site);
	up(&specimens_free);
	return err;
}

static const struct kpmc_hook *user_hook(const struct kpmc_profile *profile)
{
	kpmc_for_each_target(profile, site)
		if (site->hook && !site->hook->attach_specimen)
			return site->hook;
	return NULL;
}

static int attach_user_specimens(struct kpmc_profile *profile, const struct kpmc_hook *hook,
				 const struct kpmc_ioc_profile_open *terms)
{
	struct kpmc_site *leaf = kpmc_leaf_specimen(profile), *outer = kpmc_outer_specimen(profile);
	const struct kpmc_point points[] = {
		{ .target = 0, .kind = KPMC_POINT_ENTRY, .offset = terms->specimen_leaf },
		{ .target = 0, .kind = KPMC_POINT_ENTRY, .offset = terms->specimen_jump },
		{ .target = 1, .kind = KPMC_POINT_ENTRY, .offset = terms->specimen_outer },
		{ .target = 1, .kind = KPMC_POINT_RETURN, .offset = terms->specimen_return },
	};
	struct kpmc_target *targets = kcalloc(KPMC_NR_SPECIMENS, sizeof(*targets),
					      GFP_KERNEL_ACCOUNT);
	int err;

	if (!targets)
		return -ENOMEM;
	memset(profile->trials->nr, 0, sizeof(profile->trials->nr));
	profile->trials->first = TRIAL_AROUND_TWIN;
	ready_specimen(outer, hook, 1);
	ready_specimen(leaf, hook, 1);
	targets[0].fd = terms->specimen_fd;
	targets[1].fd = terms->specimen_fd;
	err = hook->attach_points(leaf, targets, KPMC_NR_SPECIMENS, points, ARRAY_SIZE(points));
	kfree(targets);
	return err ?: leaf->error ?: outer->error;
}

static void calibrate_disturbances(struct kpmc_profile *profile)
{
	profile->trials->err = profile->trials->err ?: kpmc_calibrate_disturbances(profile);
}

int kpmc_calibration_begin(struct kpmc_profile *profile)
{
	profile->trials = kvzalloc(kpmc_calibration_size(profile->nr_events), GFP_KERNEL_ACCOUNT);
	if (!profile->trials)
		return -ENOMEM;
	profile->trials->task = get_task_struct(current);
	init_completion(&profile->trials->thread_done);
	find_core_types(profile);
	ready_specimen(kpmc_outer_specimen(profile), NULL, 1);
	return profile->work_events ? on_each_core_type(profile, calibrate_disturbances) : 0;
}

int kpmc_calibrate_hooks(struct kpmc_profile *profile, const struct kpmc_plan *plan)
{
	const struct kpmc_hook *hook = user_hook(profile);
	int err = calibrate_kernel_hooks(profile);

	return err || !hook ? err : attach_user_specimens(profile, hook, plan->terms);
}

static void set_uprobe_overheads(struct kpmc_profile *profile, const struct overheads *overheads)
{
	int id;

	for_each_possible_cpu(id) {
		struct kpmc_cpu *cpu = per_cpu_ptr(profile->cpus, id);
		const struct kpmc_overhead *found = overheads->of[cpu->core_type];

		for (unsigned int i = 0; i < cpu->nr_events; i++) {
			cpu->uprobe_overhead[KPMC_UPROBE_STEPPED][i] = found[i].around;
			cpu->uprobe_overhead[KPMC_UPROBE_EMULATED][i] = found[i].passed;
			cpu->uprobe_spread[i] = found[i].spread;
		}
	}
}

struct kpmc_overhead kpmc_site_overhead(const struct kpmc_cpu *cpu, const struct kpmc_site *site,
					unsigned int event)
{
	/* Only arm64 emulates a return. */
	const unsigned int exit = IS_ENABLED(CONFIG_ARM64) ? KPMC_UPROBE_EMULATED :
							     KPMC_UPROBE_STEPPED;

	if (site->kind != KPMC_TARGET_USER)
		return *kpmc_overhead(cpu, site, event);
	return (struct kpmc_overhead){
		.inside = cpu->uprobe_overhead[site->variant][event],
		.around = cpu->uprobe_overhead[exit][event],
		.passed = cpu->uprobe_overhead[site->variant][event] +
			  cpu->uprobe_overhead[exit][event],
		.spread = cpu->uprobe_spread[event],
	};
}

/* The kernel's part of a uprobe depends on the instruction under it. */
static void note_rough_uprobes(struct kpmc_profile *profile, const struct overheads *overheads)
{
	bool rough = false;

	for (unsigned int i = 0; i < profile->nr_events; i++) {
		const struct kpmc_event *event = &profile->set->events[i];
		u32 modes = event->flags & (KPMC_EVENT_USER | KPMC_EVENT_KERNEL);

		rough |= kpmc_event_serves(profile, i, true) && overheads->of[0][i].inside &&
			 (kpmc_is_clock(event) || modes != KPMC_EVENT_USER);
	}
	kpmc_for_each_target(profile, site)
		if (rough && site->kind == KPMC_TARGET_USER)
			site->notes |= KPMC_NOTE_ROUGH;
}

int kpmc_calibration_conclude(struct kpmc_profile *profile)
{
	struct overheads *overheads;
	int err;

	if (!user_hook(profile))
		return 0;
	overheads = kzalloc(sizeof(*overheads), GFP_KERNEL_ACCOUNT);
	err = overheads ? work_out(profile, overheads) : -ENOMEM;
	if (!err) {
		set_uprobe_overheads(profile, overheads);
		note_rough_uprobes(profile, overheads);
	}
	kfree(overheads);
	return err;
}

void kpmc_calibration_end(struct kpmc_profile *profile)
{
	struct kpmc_site *leaf = kpmc_leaf_specimen(profile);

	if (!profile->trials)
		return;
	if (leaf->probe || kpmc_outer_specimen(profile)->probe)
		kpmc_detach(leaf->hook, leaf, KPMC_NR_SPECIMENS);
	put_task_struct(profile->trials->task);
	kvfree(profile->trials);
	profile->trials = NULL;
}
