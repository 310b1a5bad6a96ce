// SPDX-License-Identifier: GPL-2.0-only
/*
 * The set "default". perf would multiplex everyone's events with this set's, so its
 * hardware events wait until it is first read. They also pause for any set or sampler of
 * userspace's that they could be multiplexed with: see "displaces" in struct kpmc_request.
 */
#include <linux/module.h>
#include <linux/string.h>

#include "control.h"
#include "default_set.h"

#define USUAL_EVENTS "cycles,instructions,context-switches,page-faults"

static char *events = USUAL_EVENTS;
module_param(events, charp, 0444);
MODULE_PARM_DESC(events, "The events of the set \"default\"; empty for no such set");

static struct kpmc_set *default_set;
static DEFINE_MUTEX(wake_lock);		/* so that a second reader waits for the first */
static bool awaits_reader;

struct kpmc_set *kpmc_default_set(void)
{
	return default_set;
}

void kpmc_default_set_wake(struct kpmc_set *set)
{
	if (set != default_set)
		return;
	mutex_lock(&wake_lock);
	if (awaits_reader)
		kpmc_set_resume_hardware(set);
	WRITE_ONCE(awaits_reader, false);
	mutex_unlock(&wake_lock);
}

bool kpmc_default_set_takes_counters(void)
{
	return default_set && !READ_ONCE(awaits_reader) && kpmc_set_has_hardware(default_set);
}

int __init kpmc_default_set_init(void)
{
	const struct kpmc_opts opts = {
		.flags = KPMC_SET_MULTIPLEX | KPMC_SET_LENIENT | KPMC_SET_STOPPED,
	};
	struct kpmc_set *set = *skip_spaces(events) ? kpmc_open("default", events, &opts) : NULL;
	int err;

	if (IS_ERR_OR_NULL(set))
		return PTR_ERR(set);
	/* Whoever names other events has asked for them to be counted. */
	awaits_reader = !strcmp(events, USUAL_EVENTS);
	if (awaits_reader)
		kpmc_set_pause_hardware(set);
	err = kpmc_start(set);
	if (err) {
		kpmc_close(set);
		return err;
	}
	default_set = set;
	return 0;
}

void kpmc_default_set_exit(void)
{
	kpmc_close(default_set);
}
