/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the hooks need to know of the machine. Each architecture provides:
 *
 * unsigned int kpmc_arch_variant(const struct kprobe *probe, bool *rough)
 *	The stub whose probe costs what this registered one does, or with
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
 * const void *kpmc_arch_ftrace_site(const struct kprobe *probe)
 *	The call that ftrace patches in this registered probe's function, or NULL.
 *
 * bool kpmc_arch_site_is_shared(const void *site)
 *	From the probe's handler: whether a tracer, BPF or a live patch is there too.
 *	It takes the same instructions for a site that is all zeros as for a quiet one.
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
 * int kpmc_arch_route(unsigned long body, void (*trampoline)(void))
 *	The stub whose call takes the same way to a trampoline, or -1 if
 *	the site calls nothing.
 *
 * bool kpmc_arch_has_kprobe(unsigned long body)
 *	Whether the function's entry has a kprobe that does not go through ftrace.
 *
 * bool kpmc_arch_call_directly(struct ftrace_regs *regs, void (*trampoline)(void),
 *				unsigned long body)
 *	From an ftrace callback: makes the call go on in @trampoline, which must
 *	learn @body. It is false if a live patch has taken the only way to tell it.
 */
#ifndef KPMC_ARCH_PROBES_H
#define KPMC_ARCH_PROBES_H

#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <linux/ptrace.h>
#include <linux/uaccess.h>

/* Two empty functions of the same instructions. Only the second is ever probed. */
struct kpmc_stub {
	void (*function[2])(void);
	void (*probed)(void);	/* the second, or if it needs a landing pad, what follows that */
};

/* By variant. */
extern const struct kpmc_stub kpmc_stubs[];

#if defined(CONFIG_ARM64)
#include "arm64_probes.h"
#else
#include "x86_probes.h"
#endif

#endif
