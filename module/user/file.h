/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_USER_FILE_H
#define KPMC_USER_FILE_H

#include <linux/fs.h>
#include <linux/list.h>
#include <linux/mutex.h>

struct kpmc_stream;

/* What an open /dev/pmc owns, beside its sets and profiles. */
struct kpmc_file {
	struct mutex lock;		/* outside all of the sets' locks */
	struct kpmc_stream *stream;	/* set once */
	struct list_head samplers;
};

/* Or NULL. It lasts as long as the file. */
static inline struct kpmc_stream *kpmc_stream_of(const struct file *file)
{
	/* Pairs with the release in kpmc_ioctl_stream_open(). */
	return smp_load_acquire(&((struct kpmc_file *)file->private_data)->stream);
}

#endif
