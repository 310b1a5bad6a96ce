/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The uprobes of one profile: one for each instruction that is a point of any of its
 * user functions. There is no uretprobe, since that changes the return address.
 */
#ifndef KPMC_HOOK_UPROBE_PROBES_H
#define KPMC_HOOK_UPROBE_PROBES_H

#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "arch/uprobes.h"
#include "compat/uprobe.h"
#include "profile/call/user.h"
#include "profile/state/filter.h"

/* A file that has some of the functions. */
struct kpmc_code_file {
	struct list_head node;
	struct file *file;		/* uprobes take no reference to the inode */
	struct inode *inode;		/* on overlayfs, what gets mapped is the one underneath */
	/* The next that has the same code: what @file was before an overlay copied it up. */
	struct kpmc_code_file *lower;
	struct kpmc_code_file *named;	/* the first in that chain */
	int error;
	bool mapped;			/* in @named: by a process of the filter */
	bool mapped_early;		/* and by one before it came into the filter */
};

struct kpmc_breakpoint {
	struct kpmc_uprobe uprobe;
	struct kpmc_uprobe refresher;	/* registered for a moment: see follow.c */
	struct kpmc_uprobes *owner;
	struct kpmc_code_file *file;
	const struct kpmc_site_point *points;
	unsigned int nr_points;
	enum kpmc_uprobe_variant variant;
	bool registered;
	bool refreshing;
	bool is_go;
	bool wants_caller;
	bool wants_detail;
	u8 insn[KPMC_INSN_SIZE] __aligned(4);
};

#define KPMC_MAX_NEWCOMERS 8

struct kpmc_uprobes {
	struct list_head files;
	struct kpmc_code_file **file_of;	/* by site */
	struct kpmc_site *sites;
	struct kpmc_site_point *points;		/* by inode, offset and kind */
	struct kpmc_breakpoint *breakpoints;
	unsigned int nr_breakpoints;
	struct kpmc_fibers *fibers;
	const struct kpmc_filter *filter;
	const struct mm_struct *only_mm;	/* for stubs; only compared */
	const struct task_struct *checker;	/* gets breakpoints in what it maps meanwhile */

	/* For processes that come into the filter, or leave it. */
	struct mutex lock;			/* holds a refresh back while they are attached */
	bool following;
	bool has_probes;
	struct delayed_work refresh;
	unsigned long next_refresh;		/* in jiffies */
	atomic_t nr_newcomers;
	const struct mm_struct *newcomers[KPMC_MAX_NEWCOMERS];	/* only compared */
};

#define kpmc_for_each_breakpoint(probes, each)				\
	for (struct kpmc_breakpoint *each = (probes)->breakpoints;	\
	     each < (probes)->breakpoints + (probes)->nr_breakpoints; each++)

static inline bool kpmc_uprobes_want_mm(const struct kpmc_uprobes *probes, struct mm_struct *mm)
{
	if (probes->only_mm)
		return mm == probes->only_mm;
	return !probes->filter->on_tasks || kpmc_filter_wants_mm(probes->filter, mm);
}

/* file.c. The first returns NULL without memory, and one with an error for a bad @fd. */
struct kpmc_code_file *kpmc_code_file_get(struct kpmc_uprobes *probes, int fd);
void kpmc_code_files_put(struct kpmc_uprobes *probes);

/* hit.c */
int kpmc_uprobe_handler(struct uprobe_consumer *consumer, KPMC_UPROBE_REGS(regs));

/* follow.c */
bool kpmc_uprobe_filter(struct uprobe_consumer *consumer,
			KPMC_UPROBE_FILTER_CONTEXT struct mm_struct *mm);
/* Undo it after a failure too. */
int kpmc_uprobes_follow(struct kpmc_uprobes *probes);
void kpmc_uprobes_unfollow(struct kpmc_uprobes *probes);

#endif
