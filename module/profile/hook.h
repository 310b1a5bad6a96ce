/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that a hook and the accounting know of each other. A hook catches the
 * entries and exits of a site, and reports them with kpmc_call_enter() and
 * kpmc_call_leave(), or their forms in quick.h and user_call.h. It keeps nothing
 * about an open call but its mark.
 *
 * What a hook does between those reports is taken off as a calibrated constant.
 * So it must do the same for every site of one variant, specimens included.
 */
#ifndef KPMC_PROFILE_HOOK_H
#define KPMC_PROFILE_HOOK_H

#include <linux/preempt.h>
#include <uapi/linux/kpmc_profile.h>

struct kpmc_cpu;
struct kpmc_filter;
struct kpmc_hook;
struct kpmc_profile;

/* How an exit finds its entry. */
enum kpmc_pairing {
	/* The hook hands back the mark that kpmc_call_enter() made. */
	KPMC_PAIR_BY_HANDLE,
	/* The mark is an address in the kernel's stack, of which the hook takes some. */
	KPMC_PAIR_BY_TICKET,
	/* The mark is a place in a user stack: see user_call.h. */
	KPMC_PAIR_BY_STACK,
	/* Nothing is carried: an end takes the latest beginning with its mark. */
	KPMC_PAIR_LATEST,
};

static __always_inline bool kpmc_has_unique_marks(enum kpmc_pairing pairing)
{
	return pairing == KPMC_PAIR_BY_HANDLE || pairing == KPMC_PAIR_BY_TICKET;
}

/* How the kernel runs the instruction under a uprobe. */
enum kpmc_uprobe_variant {
	KPMC_UPROBE_STEPPED,
	KPMC_UPROBE_EMULATED,
	KPMC_NR_UPROBE_VARIANTS,
};

/* A target or a specimen, with a hook on it. Constant while the profile runs. */
struct kpmc_site {
	struct kpmc_profile *profile;
	struct kpmc_cpu __percpu *cpus;		/* the profile's */
	size_t row_offset;			/* @row, in bytes */
	u64 bit;				/* one of 64, for telling recursion quickly */
	enum kpmc_phase phase;			/* in which it is measured */
	enum kpmc_pairing pairing;
	u32 row;
	u32 every;
	bool selective;				/* its calls need more than the filter */
	bool calibrated;
	bool specimen;
	bool wants_caller;
	bool ended_at_jump;			/* set by the first call that does */
	bool shared;				/* likewise, by kpmc_note_shared() */

	const struct kpmc_hook *hook;		/* NULL if it was skipped */
	enum kpmc_target_kind kind;
	int error;
	char *name;
	char *place;

	/* The hook's. The last two change under profile->lock. */
	void *probe;				/* NULL unless attached */
	unsigned int variant;			/* each has its own overhead */
	unsigned int notes;			/* KPMC_NOTE_* */
	u64 missed;				/* entries that it could not report */

	u64 missed_before;			/* of those, before the start */
};

/* These may sleep. Those from @inspect on are optional. */
struct kpmc_hook {
	const char *name;
	enum kpmc_pairing pairing;
	/* Returns one of the errors that <linux/kpmc_profile.h> lists for a target. */
	int (*attach)(struct kpmc_site *site, const struct kpmc_target *target);
	/* In its stead: to every site that is its own, whose error it sets. */
	void (*attach_all)(struct kpmc_site *sites, const struct kpmc_target *targets,
			   unsigned int nr_sites);
	/* Likewise, for user functions. An error that it returns is the whole profile's. */
	int (*attach_points)(struct kpmc_site *sites, const struct kpmc_target *targets,
			     unsigned int nr_sites, const struct kpmc_point *points,
			     unsigned int nr_points);
	/* From every attached site that is its own, and waits for its handlers. In a worker. */
	void (*detach)(struct kpmc_site *sites, unsigned int nr_sites);

	/* Brings site->notes and site->missed up to date. */
	void (*inspect)(struct kpmc_site *site);
	/* What attaching to one site allocates, if that is much. */
	size_t (*pool_bytes)(unsigned int max_active);

	/* To an empty function of site->variant. Without it, userspace has the specimens. */
	int (*attach_specimen)(struct kpmc_site *site);
	/* Calls that function, or a twin that has no probe. */
	void (*call_specimen)(const struct kpmc_site *site, bool hooked);
	/* For probes that are found by a search: how many stand before this one. */
	unsigned int (*crowding)(const struct kpmc_site *site, const struct kpmc_site *end);
	/* Puts some before the specimen, until it is detached, and says how many. */
	unsigned int (*crowd_specimen)(struct kpmc_site *site);
};

/* NULL where the kernel lacks what the hook needs. */
struct kpmc_hooks {
	const struct kpmc_hook *by_kind[KPMC_TARGET_REGION + 1];
	const struct kpmc_hook *trampoline;	/* tried first, for targets that ask */
};

/* The first from @site on, and before @end, to which @hook is attached; or NULL. */
static inline struct kpmc_site *kpmc_next_attached(struct kpmc_site *site, struct kpmc_site *end,
						   const struct kpmc_hook *hook)
{
	for (; site < end; site++)
		if (site->hook == hook && site->probe)
			return site;
	return NULL;
}

#define kpmc_for_each_attached(site, sites, nr, hook)					\
	for (struct kpmc_site *site = kpmc_next_attached(sites, (sites) + (nr), hook); site;	\
	     site = kpmc_next_attached(site + 1, (sites) + (nr), hook))

enum kpmc_level {
	KPMC_LEVEL_TASK,
	KPMC_LEVEL_SOFTIRQ,
	KPMC_LEVEL_HARDIRQ,
	KPMC_LEVEL_NMI,
};

/* The bits of a preempt_count() that tell of a level above @level. */
static __always_inline unsigned int kpmc_above(enum kpmc_level level)
{
	return (level < KPMC_LEVEL_SOFTIRQ ? SOFTIRQ_OFFSET : 0) |
	       (level < KPMC_LEVEL_HARDIRQ ? HARDIRQ_MASK : 0) |
	       (level < KPMC_LEVEL_NMI ? NMI_MASK : 0);
}

/* @count is a preempt_count(). */
static __always_inline enum kpmc_level kpmc_level(unsigned int count)
{
	if (likely(!(count & kpmc_above(KPMC_LEVEL_TASK))))
		return KPMC_LEVEL_TASK;
	if (count & NMI_MASK)
		return KPMC_LEVEL_NMI;
	return count & HARDIRQ_MASK ? KPMC_LEVEL_HARDIRQ : KPMC_LEVEL_SOFTIRQ;
}

/* An address in the kernel, or an offset in the user's file that @file names. */
struct kpmc_caller {
	unsigned long address;
	const char *file;
};

/*
 * These work in any context. @level is that of the caller, and @mark is 0 with
 * KPMC_PAIR_BY_HANDLE. Entering returns the call's mark, or 0 if the call is
 * not measured and its exit need not be reported.
 */
u64 kpmc_call_enter(struct kpmc_site *site, enum kpmc_level level, u64 mark,
		    struct kpmc_caller caller);
void kpmc_call_leave(struct kpmc_site *site, u64 mark);
/* Before entering: another tool has a hook on this entry too. Marks the open callers as well. */
void kpmc_note_shared(struct kpmc_site *site);

/*
 * How many calls of @hook's sites got a mark and have not been left, once no
 * handler runs. kpmc_count_exit() takes one off that will never be; it needs
 * interrupts off.
 */
u64 kpmc_calls_to_come_back(struct kpmc_profile *profile, const struct kpmc_hook *hook);
void kpmc_count_exit(struct kpmc_site *site);

void kpmc_detach(const struct kpmc_hook *hook, struct kpmc_site *sites, unsigned int nr_sites);

/* What a hook may ask about the site's profile. */
unsigned int kpmc_site_max_active(const struct kpmc_site *site);
const struct kpmc_filter *kpmc_site_filter(const struct kpmc_site *site);

#endif
