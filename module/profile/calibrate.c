// SPDX-License-Identifier: GPL-2.0-only
/*
 * Measures what the probes themselves count, with the real handlers on an empty
 * function, the leaf. An outer call is measured around it three ways: around a
 * twin that has no probe, around the leaf, and around the leaf when that is
 * passed over. The leaf's own reading is the overhead inside a call, and the
 * differences between the others are what a caller sees.
 */
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/semaphore.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "calibrate.h"

#define MAX_READINGS	64
#define MIN_READINGS	8
/* Disturbed readings are dropped, and on a busy machine that may be most. */
#define MAX_ROUNDS	(32 * MAX_READINGS)

enum trial {
	TRIAL_LEAF,
	TRIAL_AROUND_TWIN,
	TRIAL_AROUND_LEAF,
	TRIAL_AROUND_PASSED,
	NR_TRIALS,
};

/* Only @task's handlers write to it. */
struct kpmc_trials {
	struct task_struct *task;
	unsigned int nr[NR_TRIALS];
	s64 readings[][NR_TRIALS][MAX_READINGS];	/* by event */
};

/*
 * Two probes on one specimen would measure each other. This is no mutex because
 * lockdep makes every trap dearer for each lock that is held.
 */
static struct semaphore specimens_free = __SEMAPHORE_INITIALIZER(specimens_free, 1);

size_t kpmc_calibration_size(unsigned int nr_events)
{
	return sizeof(struct kpmc_trials) + nr_events * sizeof(s64) * NR_TRIALS * MAX_READINGS;
}

bool kpmc_is_calibrating(const struct kpmc_profile *profile)
{
	return profile->trials->task == current;
}

static enum trial trial_of(const struct kpmc_profile *profile, const struct kpmc_frame *frame)
{
	if (frame->site == kpmc_leaf_specimen(profile))
		return TRIAL_LEAF;
	if (frame->flags & KPMC_FRAME_HAS_CALLEE)
		return TRIAL_AROUND_LEAF;
	return frame->flags & KPMC_FRAME_PASSED_OVER ? TRIAL_AROUND_PASSED : TRIAL_AROUND_TWIN;
}

void kpmc_note_trial(struct kpmc_profile *profile, const struct kpmc_frame *frame)
{
	struct kpmc_trials *trials = profile->trials;
	enum trial trial = trial_of(profile, frame);

	if (frame->flags & KPMC_FRAME_DISTURBED)
		return;
	/* The latest are kept, since the first have cold caches. */
	for (unsigned int i = 0; i < profile->nr_events; i++)
		trials->readings[i][trial][trials->nr[trial] % MAX_READINGS] = frame->ledger[i].own;
	trials->nr[trial]++;
}

static unsigned int fewest_readings(const struct kpmc_trials *trials)
{
	unsigned int fewest = UINT_MAX;

	for (enum trial trial = 0; trial < NR_TRIALS; trial++)
		fewest = min(fewest, READ_ONCE(trials->nr[trial]));
	return fewest;
}

static int compare(const void *a, const void *b)
{
	return (*(const s64 *)a > *(const s64 *)b) - (*(const s64 *)a < *(const s64 *)b);
}

static s64 percentile(struct kpmc_trials *trials, unsigned int event, enum trial trial,
		      unsigned int percent)
{
	unsigned int nr = min_t(unsigned int, trials->nr[trial], MAX_READINGS);
	s64 *readings = trials->readings[event][trial];

	sort(readings, nr, sizeof(*readings), compare, NULL);
	return readings[nr * percent / 100];
}

static int work_out(struct kpmc_profile *profile, struct kpmc_overhead *overhead)
{
	struct kpmc_trials *trials = profile->trials;

	if (fewest_readings(trials) < MIN_READINGS)
		return -ENODATA;
	for (unsigned int i = 0; i < profile->nr_events; i++) {
		s64 bare = percentile(trials, i, TRIAL_AROUND_TWIN, 50);

		overhead[i] = (struct kpmc_overhead){
			.inside = percentile(trials, i, TRIAL_LEAF, 50),
			.around = percentile(trials, i, TRIAL_AROUND_LEAF, 50) - bare,
			.passed = percentile(trials, i, TRIAL_AROUND_PASSED, 50) - bare,
			.spread = percentile(trials, i, TRIAL_LEAF, 90) -
				  percentile(trials, i, TRIAL_LEAF, 10),
		};
	}
	return 0;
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

static int run_trials(struct kpmc_profile *profile, struct kpmc_overhead *overhead)
{
	struct kpmc_trials *trials = profile->trials;

	memset(trials->nr, 0, sizeof(trials->nr));
	for (int i = 0; i < MAX_ROUNDS && fewest_readings(trials) < MAX_READINGS + 8; i++) {
		call_within_outer(profile, false);
		call_within_outer(profile, true);
		call_within_outer(profile, true);
		cond_resched();
	}
	return work_out(profile, overhead);
}

/* The overhead of one variant of one hook. */
struct finding {
	struct kpmc_overhead alone[KPMC_MAX_EVENTS];
	struct kpmc_overhead crowded[KPMC_MAX_EVENTS];
	unsigned int crowd;		/* 0 until a target needs it measured */
};

static int apply(struct kpmc_site *site, struct finding *finding)
{
	struct kpmc_profile *profile = site->profile;
	struct kpmc_site *leaf = kpmc_leaf_specimen(profile);
	unsigned int crowding = site->hook->crowding ? site->hook->crowding(site, leaf) : 0;

	if (crowding && !finding->crowd) {
		int err;

		finding->crowd = site->hook->crowd_specimen(leaf);
		err = finding->crowd ? run_trials(profile, finding->crowded) : -ENOMEM;
		if (err)
			return err;
	}
	for (unsigned int i = 0; i < profile->nr_events; i++) {
		s64 search = 0;

		/* The search comes before our handler, so only a caller sees it. */
		if (crowding)
			search = max_t(s64, finding->crowded[i].around - finding->alone[i].around,
				       0) * crowding / finding->crowd;
		site->overhead[i] = finding->alone[i];
		site->overhead[i].around += search;
		site->overhead[i].passed += search;
	}
	site->calibrated = true;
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
	ready_specimen(kpmc_outer_specimen(profile), NULL, 1);
	ready_specimen(leaf, model->hook, 2);
	leaf->variant = model->variant;
	err = leaf->hook->attach_specimen(leaf);
	if (!err) {
		err = run_trials(profile, finding->alone);
		kpmc_for_each_target(profile, site) {
			if (!err && is_like(site, model))
				err = apply(site, finding);
			cond_resched();
		}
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
	struct kpmc_target *target = kzalloc(sizeof(*target), GFP_KERNEL_ACCOUNT);
	int err;

	if (!target)
		return -ENOMEM;
	memset(profile->trials->nr, 0, sizeof(profile->trials->nr));
	ready_specimen(kpmc_outer_specimen(profile), hook, 1);
	ready_specimen(kpmc_leaf_specimen(profile), hook, 2);
	target->fd = terms->specimen_fd;
	target->address = terms->specimen_leaf;
	err = hook->attach(kpmc_leaf_specimen(profile), target);
	target->address = terms->specimen_outer;
	if (!err)
		err = hook->attach(kpmc_outer_specimen(profile), target);
	kfree(target);
	return err;
}

int kpmc_calibration_begin(struct kpmc_profile *profile, const struct kpmc_plan *plan)
{
	const struct kpmc_hook *hook = user_hook(profile);
	int err;

	profile->trials = kvzalloc(kpmc_calibration_size(profile->nr_events), GFP_KERNEL_ACCOUNT);
	if (!profile->trials)
		return -ENOMEM;
	profile->trials->task = get_task_struct(current);
	err = calibrate_kernel_hooks(profile);
	return err || !hook ? err : attach_user_specimens(profile, hook, plan->terms);
}

int kpmc_calibration_conclude(struct kpmc_profile *profile)
{
	const struct kpmc_hook *hook = user_hook(profile);
	const struct kpmc_site *first = NULL;

	kpmc_for_each_target(profile, site) {
		if (!hook || site->hook != hook)
			continue;
		if (first)
			memcpy(site->overhead, first->overhead,
			       profile->nr_events * sizeof(*site->overhead));
		else if (work_out(profile, site->overhead))
			return -ENODATA;
		first = site;
	}
	return 0;
}

void kpmc_calibration_end(struct kpmc_profile *profile)
{
	struct kpmc_site *leaf = kpmc_leaf_specimen(profile);

	if (!profile->trials)
		return;
	if (leaf->probe)
		kpmc_detach(leaf->hook, leaf, KPMC_NR_SPECIMENS);
	put_task_struct(profile->trials->task);
	kvfree(profile->trials);
	profile->trials = NULL;
}
