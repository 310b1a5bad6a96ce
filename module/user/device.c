// SPDX-License-Identifier: GPL-2.0-only
/* /dev/pmc: what all ioctls have in common. */
#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/uaccess.h>

#include "counter/registry.h"
#include "device.h"
#include "set_ioctls.h"

int kpmc_copy_struct_to_user(void __user *dst, size_t user_size, const void *src, size_t size)
{
	if (copy_to_user(dst, src, min(size, user_size)))
		return -EFAULT;
	if (user_size > size && clear_user(dst + size, user_size - size))
		return -EFAULT;
	return 0;
}

int kpmc_reply(const struct kpmc_call *call)
{
	return kpmc_copy_struct_to_user(call->user, call->user_size, call->arg, call->arg_size);
}

static int ioctl_info(const struct kpmc_call *call)
{
	struct kpmc_ioc_info *info = call->arg;

	info->nr_cpus = nr_cpu_ids;
	info->flags = IS_ENABLED(CONFIG_HARDLOCKUP_DETECTOR_PERF) ? KPMC_INFO_PERF_WATCHDOG : 0;
	strscpy_pad(info->version, KPMC_VERSION, sizeof(info->version));
	return kpmc_reply(call);
}

union ioctl_arg {
	u32 size;
	struct kpmc_ioc_info info;
	struct kpmc_ioc_open open;
	struct kpmc_ioc_control control;
	struct kpmc_ioc_read read;
	struct kpmc_ioc_describe describe;
};

struct ioctl_op {
	int (*run)(const struct kpmc_call *call);
	u32 size;
	u32 min_size;
};

/* @last is the struct's last field when the ioctl was first released. */
#define OP(handler, type, last) {				\
	.run = handler,						\
	.size = sizeof(struct type),				\
	.min_size = offsetofend(struct type, last),		\
}

static const struct ioctl_op ops[] = {
	[_IOC_NR(KPMC_IOC_INFO)] = OP(ioctl_info, kpmc_ioc_info, version),
	[_IOC_NR(KPMC_IOC_OPEN)] = OP(kpmc_ioctl_open, kpmc_ioc_open, name),
	[_IOC_NR(KPMC_IOC_START)] = OP(kpmc_ioctl_start, kpmc_ioc_control, failed_cpu),
	[_IOC_NR(KPMC_IOC_STOP)] = OP(kpmc_ioctl_stop, kpmc_ioc_control, failed_cpu),
	[_IOC_NR(KPMC_IOC_RESET)] = OP(kpmc_ioctl_reset, kpmc_ioc_control, failed_cpu),
	[_IOC_NR(KPMC_IOC_CLOSE)] = OP(kpmc_ioctl_close, kpmc_ioc_control, failed_cpu),
	[_IOC_NR(KPMC_IOC_READ)] = OP(kpmc_ioctl_read, kpmc_ioc_read, reserved),
	[_IOC_NR(KPMC_IOC_DESCRIBE)] = OP(kpmc_ioctl_describe, kpmc_ioc_describe, name),
};

static long device_ioctl(struct file *file, unsigned int cmd, unsigned long user)
{
	union ioctl_arg arg;
	struct kpmc_call call = { .file = file, .user = (void __user *)user, .arg = &arg };
	const struct ioctl_op *op;
	int err;

	if (cmd != _IO(KPMC_IOC_TYPE, _IOC_NR(cmd)) || _IOC_NR(cmd) >= ARRAY_SIZE(ops))
		return -ENOTTY;
	op = &ops[array_index_nospec(_IOC_NR(cmd), ARRAY_SIZE(ops))];
	/* On every call: the file's mode, or who opened it, grants nothing. */
	if (cmd != KPMC_IOC_INFO && !perfmon_capable())
		return -EPERM;

	if (get_user(call.user_size, (u32 __user *)call.user))
		return -EFAULT;
	if (call.user_size < op->min_size)
		return -EINVAL;
	if (call.user_size > PAGE_SIZE)
		return -E2BIG;
	call.arg_size = op->size;
	err = copy_struct_from_user(&arg, op->size, call.user, call.user_size);
	if (err)
		return err;
	arg.size = call.user_size;
	return op->run(&call);
}

static int device_release(struct inode *inode, struct file *file)
{
	kpmc_for_each_set(set)
		if (set->owner == KPMC_OWNER_FILE && set->file == file)
			kpmc_set_close(set, KPMC_AT_ONCE);
	return 0;
}

static const struct file_operations device_fops = {
	.owner = THIS_MODULE,
	.open = nonseekable_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "pmc",
	.fops = &device_fops,
	.mode = 0600,
};

int kpmc_device_init(void)
{
	return misc_register(&device);
}

void kpmc_device_exit(void)
{
	misc_deregister(&device);
}
