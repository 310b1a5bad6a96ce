// SPDX-License-Identifier: GPL-2.0-only
/* Loading and unloading. */
#include <linux/module.h>
#include <linux/string.h>

#include "counter/hotplug.h"
#include "counter/registry.h"
#include "hook/hooks.h"
#include "profile/keeper.h"
#include "hook/region.h"
#include "profile/catalogue.h"
#include "user/debugfs.h"
#include "user/device.h"

/* Nested reads are told by a lock that is compiled out without SMP. */
static_assert(IS_ENABLED(CONFIG_PERF_EVENTS) && IS_ENABLED(CONFIG_SMP));

static char *events = "cycles,instructions,context-switches,page-faults";
module_param(events, charp, 0444);
MODULE_PARM_DESC(events, "The events of the set \"default\"; empty for no such set");

static struct kpmc_set *default_set;

static int __init open_default_set(void)
{
	const struct kpmc_opts opts = { .flags = KPMC_SET_MULTIPLEX | KPMC_SET_LENIENT };

	if (*skip_spaces(events))
		default_set = kpmc_open("default", events, &opts);
	return PTR_ERR_OR_ZERO(default_set);
}

static int __init kpmc_init(void)
{
	int err = kpmc_hotplug_init();

	if (err)
		return err;
	err = open_default_set();
	if (err)
		goto exit_hotplug;
	err = kpmc_device_init();
	if (err)
		goto close_default;
	kpmc_debugfs_init();
	return 0;

close_default:
	kpmc_close(default_set);
exit_hotplug:
	kpmc_hotplug_exit();
	/* insmod would report that as an unknown symbol. */
	return err == -ENOENT ? -EINVAL : err;
}

/* No file is open and no module uses us: both hold references. */
static void __exit kpmc_exit(void)
{
	kpmc_debugfs_exit();
	kpmc_device_exit();
	kpmc_for_each_profile(profile)
		kpmc_profile_close(profile);
	kpmc_trampolines_exit();
	kpmc_keeper_exit();
	kpmc_regions_exit();
	kpmc_close(default_set);
	kpmc_for_each_set(set) {
		bool forgotten = set->owner == KPMC_OWNER_KERNEL;

		kpmc_set_close(set, KPMC_AT_ONCE);
		if (forgotten) {
			pr_warn("set \"%s\" was left open by its module\n", set->name);
			kpmc_set_put(set);
		}
	}
	kpmc_hotplug_exit();
}

/* When built in, after the PMU drivers. */
late_initcall(kpmc_init);
module_exit(kpmc_exit);

MODULE_DESCRIPTION("Performance counters for probe handlers, debugfs and pmcctl");
MODULE_LICENSE("GPL");
MODULE_VERSION(KPMC_VERSION);
