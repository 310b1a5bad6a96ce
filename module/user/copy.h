/* SPDX-License-Identifier: GPL-2.0-only */
/* What callers pass: structs, arrays and bitmaps that may be older or newer than ours. */
#ifndef KPMC_USER_COPY_H
#define KPMC_USER_COPY_H

#include <linux/kpmc.h>

/* A caller's array, or with @nr 1, a struct. */
struct kpmc_array {
	u64 address;
	u32 nr;
	u32 size;		/* of an element */
};

#define KPMC_ARRAY(address_, nr_, size_) \
	((struct kpmc_array){ .address = (address_), .nr = (nr_), .size = (size_) })

/* Writes as much of @src as fits, and zeroes the rest of @dst. */
int kpmc_copy_struct_to_user(void __user *dst, size_t user_size, const void *src, size_t size);

/* @min_size is that of an element when it was first released. */
int kpmc_check_size(u32 size, size_t min_size);
int kpmc_copy_array_in(void *dst, size_t size, size_t min_size, struct kpmc_array src);
int kpmc_copy_array_out(struct kpmc_array dst, const void *src, u32 nr, size_t size,
			size_t min_size);

int kpmc_copy_events_in(struct kpmc_event *events, struct kpmc_array src);
int kpmc_copy_events_out(struct kpmc_array dst, const struct kpmc_event *events, u32 nr);

/* A CPU that cannot exist here gives -ENXIO, and goes to @failed_cpu. */
int kpmc_copy_cpus_in(struct cpumask *cpus, u64 address, u32 size, int *failed_cpu);

/* By its id in the caller's namespace. Returns a reference, or NULL. */
struct task_struct *kpmc_get_thread(pid_t tid);

#endif
