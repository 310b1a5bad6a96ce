// SPDX-License-Identifier: GPL-2.0-only
/* A kprobe on the file's write handler, which runs before anything is disarmed. */
#include <linux/kprobes.h>
#include <linux/mutex.h>
#include <linux/uaccess.h>

#include "kprobes_switch.h"
#include "profile/call/ftrace_pin.h"

static DEFINE_MUTEX(switch_lock);	/* for the first three */
static struct kprobe probe;
static bool registered;
static unsigned int nr_users;
static atomic_t times_off;

static int on_write(struct kprobe *unused, struct pt_regs *regs)
{
	const char __user *user = (const char __user *)regs_get_kernel_argument(regs, 1);
	size_t count = min(regs_get_kernel_argument(regs, 2), 2UL);
	char text[3] = "";
	bool on = false;

	/* If the text cannot be read without a fault, assume that it switches kprobes off. */
	if (copy_from_user_nofault(text, user, count) || (!kstrtobool(text, &on) && !on))
		atomic_inc(&times_off);
	return 0;
}

/* Where kprobes go through ftrace, this one needs a pin like any other: see ftrace_pin.c. */
static bool register_probe(void)
{
	if (IS_ENABLED(CONFIG_KPROBES_ON_FTRACE) && kpmc_ftrace_pin())
		return false;
	probe = (struct kprobe){
		.symbol_name = "write_enabled_file_bool",
		.pre_handler = on_write,
	};
	/* A kernel without debugfs has no such function, and no switch. */
	if (!register_kprobe(&probe))
		return true;
	if (IS_ENABLED(CONFIG_KPROBES_ON_FTRACE))
		kpmc_ftrace_unpin();
	return false;
}

void kpmc_kprobes_switch_get(void)
{
	mutex_lock(&switch_lock);
	if (!nr_users++)
		registered = register_probe();
	mutex_unlock(&switch_lock);
}

void kpmc_kprobes_switch_put(void)
{
	mutex_lock(&switch_lock);
	if (!--nr_users && registered) {
		unregister_kprobe(&probe);
		if (IS_ENABLED(CONFIG_KPROBES_ON_FTRACE))
			kpmc_ftrace_unpin();
	}
	mutex_unlock(&switch_lock);
}

unsigned int kpmc_kprobes_times_off(void)
{
	return atomic_read(&times_off);
}
