// SPDX-License-Identifier: GPL-2.0-only
/*
 * A small driver to profile. A read of /dev/mydrv gives pseudo-random bytes, and every
 * 64th waits for its "hardware". The filling is marked as a region.
 *
 *	pmcctl func 'mydrv:*' -- dd if=/dev/mydrv of=/dev/null count=640
 *	pmcctl region mydrv.fill -- dd if=/dev/mydrv of=/dev/null count=640
 */
#include <linux/delay.h>
#include <linux/fs.h>
#include <linux/kpmc.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/prandom.h>
#include <linux/uaccess.h>

static struct kpmc_region *fill_region;
static atomic_t nr_reads;

static ssize_t mydrv_read(struct file *file, char __user *user, size_t size, loff_t *position)
{
	unsigned int serial = atomic_inc_return(&nr_reads);
	struct rnd_state state;
	u8 block[256];
	u64 token;

	if (serial % 64 == 0)
		usleep_range(1000, 2000);
	size = min(size, sizeof(block));

	token = kpmc_region_begin(fill_region);
	prandom_seed_state(&state, serial);
	prandom_bytes_state(&state, block, size);
	kpmc_region_end(fill_region, token);

	return copy_to_user(user, block, size) ? -EFAULT : size;
}

static const struct file_operations mydrv_fops = {
	.owner = THIS_MODULE,
	.read = mydrv_read,
};

static struct miscdevice mydrv_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "mydrv",
	.fops = &mydrv_fops,
};

static int __init mydrv_init(void)
{
	int err;

	/* If that fails, the marks do nothing. */
	fill_region = kpmc_region_create("mydrv.fill");
	err = misc_register(&mydrv_device);
	if (err)
		kpmc_region_destroy(fill_region);
	return err;
}

static void __exit mydrv_exit(void)
{
	misc_deregister(&mydrv_device);
	kpmc_region_destroy(fill_region);
}

module_init(mydrv_init);
module_exit(mydrv_exit);
MODULE_DESCRIPTION("A driver with a region for pmcctl to measure");
MODULE_LICENSE("GPL");
