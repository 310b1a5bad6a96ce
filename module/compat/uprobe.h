/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COMPAT_UPROBE_H
#define KPMC_COMPAT_UPROBE_H

#include <linux/err.h>
#include <linux/fs.h>
#include <linux/uprobes.h>

#include "compat/features.h"

struct kpmc_uprobe {
	struct uprobe_consumer consumer;
	struct inode *inode;
	loff_t offset;
	struct uprobe *handle;
};

/* The name by which a mapped file was opened, which on overlayfs is the overlay's. */
static inline const struct path *kpmc_user_path(struct file *file)
{
#ifdef KPMC_HAVE_FILE_USER_PATH
	return file_user_path(file);
#else
	return &file->f_path;
#endif
}

/* The parameters of the handlers, from the last that all kernels have. */
#ifdef KPMC_HAVE_UPROBE_COOKIE
#define KPMC_UPROBE_REGS(regs) struct pt_regs *regs, __u64 *cookie
#else
#define KPMC_UPROBE_REGS(regs) struct pt_regs *regs
#endif

#ifdef KPMC_HAVE_UPROBE_HANDLE
#define KPMC_UPROBE_FILTER_CONTEXT

static inline int kpmc_uprobe_register(struct kpmc_uprobe *uprobe)
{
	uprobe->handle = uprobe_register(uprobe->inode, uprobe->offset, 0, &uprobe->consumer);
	return PTR_ERR_OR_ZERO(uprobe->handle);
}

/* Its handlers may run until kpmc_uprobes_wait() has returned. */
static inline void kpmc_uprobe_unregister(struct kpmc_uprobe *uprobe)
{
	uprobe_unregister_nosync(uprobe->handle, &uprobe->consumer);
}

static inline void kpmc_uprobes_wait(void)
{
	uprobe_unregister_sync();
}
#else
#define KPMC_UPROBE_FILTER_CONTEXT enum uprobe_filter_ctx context,

static inline int kpmc_uprobe_register(struct kpmc_uprobe *uprobe)
{
	return uprobe_register(uprobe->inode, uprobe->offset, &uprobe->consumer);
}

static inline void kpmc_uprobe_unregister(struct kpmc_uprobe *uprobe)
{
	uprobe_unregister(uprobe->inode, uprobe->offset, &uprobe->consumer);
}

static inline void kpmc_uprobes_wait(void)
{
}
#endif

#endif
