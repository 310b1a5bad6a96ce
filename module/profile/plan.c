// SPDX-License-Identifier: GPL-2.0-only
/* Whether a plan makes sense, and how much memory it takes. */
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/sizes.h>

#include "plan.h"
#include "profile/state/row.h"
#include "profile/state/trials.h"

#define OPEN_FLAGS (KPMC_PROFILE_PERSIST | KPMC_PROFILE_PER_CALL | KPMC_PROFILE_SAW_TRACER)

#define DEFAULT_KEYS	256
/* Up to 16 kretprobes get 2,048 instances each. More of them share that total. */
#define FULL_POOLS	16
#define FULL_POOL	2048U
#define LEAST_POOL	32U
/* Enough for 1,000 tasks that sleep in all of those functions at once. */
#define LEAST_FRAMES	16384U
/* About what we and the kernel keep for a uprobe. */
#define POINT_BYTES	512UL

static unsigned int profile_mib = 1024;
module_param(profile_mib, uint, 0644);
MODULE_PARM_DESC(profile_mib, "The most memory that one profile may take, in MiB");

static bool is_hook_well_chosen(const struct kpmc_target *target)
{
	if (!(target->flags & KPMC_TARGET_TRAMPOLINE))
		return !(target->flags & KPMC_TARGET_NO_FALLBACK) && !target->stack_bytes;
	return target->kind == KPMC_TARGET_KERNEL && IS_ALIGNED(target->stack_bytes, sizeof(long));
}

static int check_target(const struct kpmc_target *target)
{
	const u32 flags = KPMC_TARGET_OPTIONAL | KPMC_TARGET_TRAMPOLINE | KPMC_TARGET_NO_FALLBACK;

	if (target->kind > KPMC_TARGET_REGION || (target->flags & ~flags) ||
	    !is_hook_well_chosen(target) || !target->name[0])
		return -EINVAL;
	if (strnlen(target->name, sizeof(target->name)) == sizeof(target->name) ||
	    strnlen(target->place, sizeof(target->place)) == sizeof(target->place))
		return -ENAMETOOLONG;
	return 0;
}

static bool is_valid_point(const struct kpmc_plan *plan, const struct kpmc_point *point)
{
	return point->target < plan->args->nr_targets && point->kind <= KPMC_POINT_SWITCH &&
	       plan->targets[point->target].kind == KPMC_TARGET_USER &&
	       !(point->flags & ~(KPMC_POINT_IN_CALLEE | KPMC_POINT_GO |
				  KPMC_POINT_SAVES | KPMC_POINT_RESTORES));
}

static int check_plan(const struct kpmc_plan *plan)
{
	struct kpmc_ioc_profile_open *args = plan->args;
	bool per_call = args->flags & KPMC_PROFILE_PER_CALL;

	if ((args->flags & ~OPEN_FLAGS) || args->reserved ||
	    !args->nr_targets ||
	    args->by > KPMC_BY_CALLER || (args->max_keys && args->by == KPMC_BY_NOTHING) ||
	    ((args->flags & KPMC_PROFILE_PERSIST) && !args->name[0]) ||
	    (plan->cpus && cpumask_empty(plan->cpus)))
		return -EINVAL;
	/* A stream ends with its file, so a profile that writes to one cannot persist. */
	if (per_call ? args->flags & KPMC_PROFILE_PERSIST : !!plan->above)
		return -EINVAL;
	if (per_call && !plan->stream)
		return -ENOSTR;
	if (args->max_keys > KPMC_MAX_KEYS || args->max_active > KPMC_MAX_ACTIVE)
		return -E2BIG;
	for (unsigned int i = 0; i < args->nr_targets; i++) {
		int err = check_target(&plan->targets[i]);

		if (err) {
			args->failed_target = i;
			return err;
		}
	}
	for (unsigned int i = 0; i < args->nr_points; i++)
		if (!is_valid_point(plan, &plan->points[i]))
			return -EINVAL;
	return 0;
}

/* Returns the bytes of all the hooks' pools. */
static size_t size_pools(const struct kpmc_plan *plan, struct kpmc_sizes *sizes)
{
	const struct kpmc_hook *pooled = NULL;
	unsigned int nr = 0;

	for (unsigned int i = 0; i < plan->args->nr_targets; i++) {
		const struct kpmc_hook *hook = plan->hooks->by_kind[plan->targets[i].kind];

		/* A target that asks for a trampoline may fall back to this hook. */
		if (hook && hook->pool_bytes &&
		    !(plan->targets[i].flags & KPMC_TARGET_NO_FALLBACK)) {
			pooled = hook;
			nr++;
		}
	}
	sizes->scaled = !plan->args->max_active && nr > FULL_POOLS;
	sizes->max_active = plan->args->max_active ?: FULL_POOL;
	if (sizes->scaled)
		sizes->max_active = max3(FULL_POOLS * FULL_POOL / nr, LEAST_POOL,
					 2 * num_possible_cpus());
	return pooled ? nr * pooled->pool_bytes(sizes->max_active) : 0;
}

int kpmc_plan_check(const struct kpmc_plan *plan, struct kpmc_sizes *sizes)
{
	struct kpmc_ioc_profile_open *args = plan->args;
	size_t nr_sites = args->nr_targets + KPMC_NR_STUBS, nr_events = args->nr_events;
	size_t pools, rows;
	int err = check_plan(plan);

	if (err)
		return err;
	pools = size_pools(plan, sizes) + args->nr_points * POINT_BYTES;
	sizes->max_keys = args->by == KPMC_BY_NOTHING ? 0 : args->max_keys ?: DEFAULT_KEYS;
	sizes->nr_rows = args->nr_targets + sizes->max_keys + 1;
	sizes->nr_frames = max(LEAST_FRAMES, 8 * sizes->max_active) +
			   KPMC_MAX_FREE_FRAMES * num_possible_cpus();

	rows = PAGE_ALIGN(sizes->nr_rows * kpmc_row_size(nr_events));
	sizes->memory = num_possible_cpus() * (rows + sizeof(struct kpmc_cpu)) +
			sizes->nr_frames * kpmc_frame_size(nr_events) +
			kpmc_sleepers_size(sizes->nr_frames) + kpmc_keys_size(sizes->max_keys) +
			nr_sites * sizeof(struct kpmc_site) + kpmc_trials_size(nr_events);

	args->memory = sizes->memory + pools;
	args->memory_limit = min((u64)READ_ONCE(profile_mib) * SZ_1M,
				 (u64)si_mem_available() * PAGE_SIZE / 2);
	return args->memory > args->memory_limit ? -EDQUOT : 0;
}
