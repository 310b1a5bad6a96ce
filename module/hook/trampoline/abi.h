/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the trampoline's assembly and its C share.
 *
 * ftrace makes a function's site call kpmc_trampoline, which saves the argument
 * registers and calls the enter handler. If that gives 0, it restores them
 * and goes on into the function's body, and leaves nothing on the stack.
 * Otherwise it seals the ticket, copies the arguments that are on the stack,
 * calls the body, breaks the seal, calls the leave handler, and returns
 * to the function's caller.
 */
#ifndef KPMC_HOOK_TRAMPOLINE_ABI_H
#define KPMC_HOOK_TRAMPOLINE_ABI_H

#define KPMC_PROBE_SECRET	0
#define KPMC_PROBE_STACK_BYTES	8
#define KPMC_PROBE_LEAVE	16

#define KPMC_TICKET_PROBE	0
#define KPMC_TICKET_SEAL	8
#define KPMC_TICKET_SIZE	16

#ifndef __ASSEMBLY__
#include <linux/build_bug.h>
#include <linux/stddef.h>
#include <linux/types.h>

struct kpmc_group;
struct kpmc_probe;
struct kpmc_site;
struct kpmc_stragglers;
struct kpmc_ticket;

/* The first fills in the ticket's probe. @body is where the site's own call returns to. */
typedef u64 kpmc_enter_fn(struct kpmc_ticket *ticket, unsigned long body, unsigned long caller);
typedef void kpmc_leave_fn(struct kpmc_probe *probe, struct kpmc_ticket *ticket);

/* One function. It outlives its site for as long as calls are inside. */
struct kpmc_probe {
	unsigned long secret;		/* the same in all */
	unsigned long stack_bytes;
	kpmc_leave_fn *leave;		/* NULL once kpmc is going */
	struct kpmc_site *site;		/* NULL once detached */
	unsigned long body;		/* the address after ftrace's call */
	struct kpmc_stragglers *stragglers;
	struct kpmc_group *group;	/* NULL unless ftrace has been told of it */
	bool bypassed;			/* a call went to a live patch unmeasured */
};

/* On the stack of an open call. Its address is the call's mark. */
struct kpmc_ticket {
	struct kpmc_probe *probe;
	/* Its own address plus the secret, so that no copy of it is taken for one. */
	unsigned long seal;
};

static_assert(offsetof(struct kpmc_probe, secret) == KPMC_PROBE_SECRET);
static_assert(offsetof(struct kpmc_probe, stack_bytes) == KPMC_PROBE_STACK_BYTES);
static_assert(offsetof(struct kpmc_probe, leave) == KPMC_PROBE_LEAVE);
static_assert(offsetof(struct kpmc_ticket, probe) == KPMC_TICKET_PROBE);
static_assert(offsetof(struct kpmc_ticket, seal) == KPMC_TICKET_SEAL);
static_assert(sizeof(struct kpmc_ticket) == KPMC_TICKET_SIZE);
#endif

#endif
