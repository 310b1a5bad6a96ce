// SPDX-License-Identifier: GPL-2.0-only
/* Misbehaves as it unloads, after the command has succeeded. The test bed must notice. */
#include <linux/module.h>
#include <linux/slab.h>

static char *fault = "";
module_param(fault, charp, 0444);

static void *last_block;

static int __init fault_init(void)
{
	if (!strcmp(fault, "stay"))
		__module_get(THIS_MODULE);
	return 0;
}

static void __exit fault_exit(void)
{
	WARN_ON(!strcmp(fault, "warn"));
	/* Several, since a stale stack slot can make one look used. */
	for (int i = 0; i < 16 && !strcmp(fault, "leak"); i++)
		WRITE_ONCE(last_block, kmalloc(200, GFP_KERNEL));
}

module_init(fault_init);
module_exit(fault_exit);
MODULE_DESCRIPTION("Faults for pmc's test bed to catch");
MODULE_LICENSE("GPL");
