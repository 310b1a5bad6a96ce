/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the hooks need to know of the machine. Each architecture provides:
 *
 * unsigned int kpmc_arch_variant(const struct kprobe *probe, bool *rough)
 *	The specimen whose probe costs what this registered one does, or with
 *	@rough set, the nearest.
 *
 * bool kpmc_arch_is_notrace(const struct kprobe *probe)
 *	Whether the function of this registered probe has no ftrace site, in a
 *	kernel whose functions do.
 *
 * bool kpmc_arch_looks_notrace(const void *function)
 *	The same, from the code alone. It is false where that cannot tell.
 *
 * bool kpmc_arch_is_disarmed(const struct kprobe *probe)
 *	Whether the code under this enabled probe no longer leads to it. The
 *	switches that do that to every kprobe leave no mark on any.
 *
 * bool kpmc_arch_shares_ftrace(const struct kprobe *probe)
 *	Whether this enabled probe goes through ftrace, and has company there,
 *	such as a live patch.
 *
 * unsigned int kpmc_arch_probed_count(const struct kprobe *probe)
 *	In its handler: preempt_count() as the probed code had it, in the bits
 *	that tell of interrupts.
 *
 * unsigned long kpmc_arch_caller(struct pt_regs *regs)
 *	The return address, at a function's first instruction.
 *
 * And for trampolines, with KPMC_CALL_SIZE, the length of ftrace's call:
 *
 * unsigned long kpmc_arch_body(const struct kprobe *probe)
 *	Where the function of this registered probe goes on after that call, or
 *	0 if it has no site.
 *
 * int kpmc_arch_route(unsigned long body)
 *	The specimen whose call takes the same way to a trampoline, or -1 if
 *	the site calls nothing.
 *
 * bool kpmc_arch_is_shared(unsigned long body, const struct ftrace_ops *ops)
 *	Whether anything but @ops is on the function's entry.
 */
#ifndef KPMC_ARCH_PROBES_H
#define KPMC_ARCH_PROBES_H

#include <linux/kprobes.h>
#include <linux/ptrace.h>
#include <linux/uaccess.h>

struct ftrace_ops;

/* Two empty functions of the same instructions. Only the second is ever probed. */
struct kpmc_specimen {
	void (*function[2])(void);
};

/* By variant. */
extern const struct kpmc_specimen kpmc_specimens[];

/* Likewise, but the second is built calling the trampoline. */
struct kpmc_route_specimen {
	void (*function[2])(void);
	unsigned long body;		/* of the second */
};

/* By route. */
extern const struct kpmc_route_specimen kpmc_route_specimens[];

/* Only ftrace's sites may call it. */
void kpmc_trampoline(void);
/* Likewise. It only goes on into the function. */
void kpmc_trampoline_bypass(void);

#if defined(CONFIG_ARM64)
#include "arm64_probes.h"
#else
#include "x86_probes.h"
#endif

#endif
