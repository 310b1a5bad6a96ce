// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bitmap.h>
#include <linux/cpumask.h>
#include <linux/pid.h>
#include <linux/uaccess.h>

#include "copy.h"

#define MIN_EVENT_SIZE offsetofend(struct kpmc_event, label)

/* Bitmaps are bytes to the caller, and longs here. */
static_assert(!IS_ENABLED(CONFIG_CPU_BIG_ENDIAN));

int kpmc_copy_struct_to_user(void __user *dst, size_t user_size, const void *src, size_t size)
{
	if (copy_to_user(dst, src, min(size, user_size)))
		return -EFAULT;
	if (user_size > size && clear_user(dst + size, user_size - size))
		return -EFAULT;
	return 0;
}

int kpmc_check_size(u32 size, size_t min_size)
{
	if (size < min_size)
		return -EINVAL;
	return size > PAGE_SIZE ? -E2BIG : 0;
}

int kpmc_copy_array_in(void *dst, size_t size, size_t min_size, struct kpmc_array src)
{
	const void __user *user = u64_to_user_ptr(src.address);
	int err = kpmc_check_size(src.size, min_size);

	for (u32 i = 0; !err && i < src.nr; i++, user += src.size)
		err = copy_struct_from_user(dst + i * size, size, user, src.size);
	return err;
}

int kpmc_copy_array_out(struct kpmc_array dst, const void *src, u32 nr, size_t size,
			size_t min_size)
{
	void __user *user = u64_to_user_ptr(dst.address);
	int err = kpmc_check_size(dst.size, min_size);

	if (!err && dst.nr < nr)
		err = -EMSGSIZE;
	for (u32 i = 0; !err && i < nr; i++, user += dst.size)
		err = kpmc_copy_struct_to_user(user, dst.size, src + i * size, size);
	return err;
}

int kpmc_copy_events_in(struct kpmc_event *events, struct kpmc_array src)
{
	return kpmc_copy_array_in(events, sizeof(*events), MIN_EVENT_SIZE, src);
}

int kpmc_copy_events_out(struct kpmc_array dst, const struct kpmc_event *events, u32 nr)
{
	return kpmc_copy_array_out(dst, events, nr, sizeof(*events), MIN_EVENT_SIZE);
}

int kpmc_copy_cpus_in(struct cpumask *cpus, u64 address, u32 size, int *failed_cpu)
{
	int err = kpmc_check_size(size, 1);
	unsigned long *bits;
	unsigned int beyond;

	if (err)
		return err;
	bits = bitmap_zalloc(max(size * BITS_PER_BYTE, nr_cpu_ids), GFP_KERNEL_ACCOUNT);
	if (!bits)
		return -ENOMEM;
	if (copy_from_user(bits, u64_to_user_ptr(address), size))
		err = -EFAULT;
	beyond = find_next_bit(bits, size * BITS_PER_BYTE, nr_cpu_ids);
	if (!err && beyond < size * BITS_PER_BYTE) {
		*failed_cpu = beyond;
		err = -ENXIO;
	}
	bitmap_copy(cpumask_bits(cpus), bits, nr_cpu_ids);
	bitmap_free(bits);
	return err;
}

/* CAP_PERFMON lets perf_event_open() count any task, so no ptrace check is due. */
struct task_struct *kpmc_get_thread(pid_t tid)
{
	struct pid *pid = find_get_pid(tid);
	struct task_struct *task = get_pid_task(pid, PIDTYPE_PID);

	put_pid(pid);
	return task;
}
