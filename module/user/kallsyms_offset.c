// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl reads modules' symbols from /proc/kcore, and needs one offset that no file gives. */
#include <linux/module.h>
#include <linux/sysfs.h>

static int set_offset(const char *text, const struct kernel_param *param)
{
	return -EPERM;
}

static int get_offset(char *text, const struct kernel_param *param)
{
	return sysfs_emit(text, "%zu\n", offsetof(struct module, kallsyms));
}

/* Only root may read it, because the struct's layout may be randomised. */
module_param_call(kallsyms_offset, set_offset, get_offset, NULL, 0400);
MODULE_PARM_DESC(kallsyms_offset, "Where struct module has its symbols; cannot be set");
