// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reading counters in a uprobe handler. It may sleep, so it can have the total
 * of all CPUs, which kpmc gets with perf_event_read_value().
 *
 *	objdump -dF prog | grep '<main> (File Offset'
 *	insmod kpmc_uprobe_sample.ko path=prog offset=0x740 event=cycles
 *	./prog; dmesg | tail
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/fs.h>
#include <linux/kpmc.h>
#include <linux/module.h>
#include <linux/namei.h>
#include <linux/uprobes.h>

static char *path;
module_param(path, charp, 0444);
MODULE_PARM_DESC(path, "The program or library to probe");

static unsigned long offset;
module_param(offset, ulong, 0444);
MODULE_PARM_DESC(offset, "The file offset of the instruction to probe");

static char *event = "cpu-clock";
module_param(event, charp, 0444);
MODULE_PARM_DESC(event, "What to count");

static struct kpmc_set *set;
static struct path file;	/* held, because uprobes do not pin their inode */

#ifdef HAVE_UPROBE_COOKIE
static int on_uprobe(struct uprobe_consumer *consumer, struct pt_regs *regs, __u64 *cookie)
#else
static int on_uprobe(struct uprobe_consumer *consumer, struct pt_regs *regs)
#endif
{
	struct kpmc_reading reading;
	int err = kpmc_read_total(set, 0, &reading);

	if (err)
		pr_info_ratelimited("no count: %pe\n", ERR_PTR(err));
	else
		pr_info_ratelimited("pid %d: %s is at %llu\n", task_pid_nr(current),
				    kpmc_event_label(set, 0), reading.count);
	return 0;
}

static struct uprobe_consumer consumer = { .handler = on_uprobe };

#ifdef HAVE_UPROBE_HANDLE
static struct uprobe *uprobe;

static int attach(void)
{
	uprobe = uprobe_register(d_real_inode(file.dentry), offset, 0, &consumer);
	return PTR_ERR_OR_ZERO(uprobe);
}

static void detach(void)
{
	uprobe_unregister_nosync(uprobe, &consumer);
	uprobe_unregister_sync();
}
#else
static int attach(void)
{
	return uprobe_register(d_real_inode(file.dentry), offset, &consumer);
}

static void detach(void)
{
	uprobe_unregister(d_real_inode(file.dentry), offset, &consumer);
}
#endif

static int __init sample_init(void)
{
	int err;

	if (!path || !offset) {
		pr_err("give path= and offset=\n");
		return -EINVAL;
	}
	set = kpmc_open("uprobe_sample", event, NULL);
	if (IS_ERR(set))
		return PTR_ERR(set);

	err = kern_path(path, LOOKUP_FOLLOW, &file);
	if (err)
		goto close;
	err = d_is_reg(file.dentry) ? attach() : -EINVAL;
	if (!err)
		return 0;

	path_put(&file);
close:
	pr_err("cannot probe %s at %#lx: %pe\n", path, offset, ERR_PTR(err));
	kpmc_close(set);
	return err;
}

static void __exit sample_exit(void)
{
	/* This waits for running handlers, so the set can go after it. */
	detach();
	path_put(&file);
	kpmc_close(set);
}

module_init(sample_init);
module_exit(sample_exit);
MODULE_DESCRIPTION("Sample: the sleeping read in a uprobe handler");
MODULE_LICENSE("GPL");
