/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the trampoline's assembly and its C share.
 *
 * ftrace patches a function's site to call kpmc_trampoline, which
 *
 *	1. saves the argument registers, and calls the enter handler;
 *	2. if that returns 0, restores them and jumps into the function's body, leaving
 *	   nothing on the stack;
 *	3. otherwise writes the magic number into its frame, copies the arguments that are
 *	   on the stack, and calls the body;
 *	4. overwrites the magic number, calls the leave handler, and returns to the
 *	   function's caller.
 */
#ifndef KPMC_HOOK_TRAMPOLINE_ABI_H
#define KPMC_HOOK_TRAMPOLINE_ABI_H

#define KPMC_PROBE_SECRET	0
#define KPMC_PROBE_STACK_BYTES	8
#define KPMC_PROBE_LEAVE	16

#define KPMC_TRAMP_FRAME_PROBE	0
#define KPMC_TRAMP_FRAME_MAGIC	8
#define KPMC_TRAMP_FRAME_SIZE	16

#ifndef __ASSEMBLY__
#include <linux/build_bug.h>
#include <linux/stddef.h>
#include <linux/types.h>

struct kpmc_cpu;
struct kpmc_group;
struct kpmc_probe;
struct kpmc_site;
struct kpmc_inflight;
struct kpmc_tramp_frame;

/* The first fills in frame->probe. @body is where the site's own call returns to. */
typedef u64 kpmc_enter_fn(struct kpmc_tramp_frame *frame, unsigned long body);
/* @result is first because on arm64 it is in that register anyway. */
typedef void kpmc_leave_fn(unsigned long result, struct kpmc_tramp_frame *frame,
			   struct kpmc_probe *probe);

/* One hooked function. It outlives its site for as long as calls of it are open. */
struct kpmc_probe {
	unsigned long secret;		/* the same in every probe */
	unsigned long stack_bytes;
	kpmc_leave_fn *leave;		/* the resident module's, once kpmc is going */
	struct kpmc_site *site;		/* NULL once detached */
	struct kpmc_cpu __percpu *cpus;	/* a copy of the site's, to save a load */
	unsigned long body;		/* the address after ftrace's call */
	struct kpmc_inflight *inflight;
	struct kpmc_group *group;	/* NULL unless ftrace has been told of it */
	bool bypassed;			/* a call went to a live patch unmeasured */
};

/* On the stack of an open call. Its address is the call's cookie. */
struct kpmc_tramp_frame {
	struct kpmc_probe *probe;
	/* The frame's address plus the secret, so that a stale copy elsewhere does not match. */
	unsigned long magic;
};

static_assert(offsetof(struct kpmc_probe, secret) == KPMC_PROBE_SECRET);
static_assert(offsetof(struct kpmc_probe, stack_bytes) == KPMC_PROBE_STACK_BYTES);
static_assert(offsetof(struct kpmc_probe, leave) == KPMC_PROBE_LEAVE);
static_assert(offsetof(struct kpmc_tramp_frame, probe) == KPMC_TRAMP_FRAME_PROBE);
static_assert(offsetof(struct kpmc_tramp_frame, magic) == KPMC_TRAMP_FRAME_MAGIC);
static_assert(sizeof(struct kpmc_tramp_frame) == KPMC_TRAMP_FRAME_SIZE);
#endif

#endif
