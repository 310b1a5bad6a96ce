/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the hook of user functions needs to know of the machine. Each architecture
 * provides, with KPMC_INSN_SIZE, the length of its longest instruction:
 *
 * bool kpmc_arch_is_unsafe(const u8 *insn)
 *	Whether uprobes might take this instruction, and run it wrongly.
 *
 * bool kpmc_arch_is_emulated(const u8 *insn)
 *	Whether they emulate it. They single-step the others.
 *
 * unsigned long kpmc_arch_destination(const u8 *insn, struct pt_regs *regs)
 *	Where the jump under this uprobe goes, or KPMC_UNKNOWN_DESTINATION. 0 if it is
 *	not taken, or no jump.
 *
 * unsigned long kpmc_arch_user_caller(struct pt_regs *regs)
 *	The return address, where a function begins or leaves; or 0.
 *
 * unsigned long kpmc_arch_goroutine(struct pt_regs *regs)
 *	The register in which Go keeps the address of the running goroutine.
 *
 * unsigned long kpmc_arch_thread_pointer(void)
 *	The current task's, in user mode.
 */
#ifndef KPMC_ARCH_UPROBES_H
#define KPMC_ARCH_UPROBES_H

#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/uaccess.h>
#include <linux/uprobes.h>

#define KPMC_UNKNOWN_DESTINATION ULONG_MAX

/* A probe does not wait for a page. copy_from_user_nofault() takes far more instructions. */
static inline bool kpmc_peek_user(unsigned long address, unsigned long *word)
{
	int err;

	pagefault_disable();
	err = get_user(*word, (unsigned long __user *)address);
	pagefault_enable();
	return !err;
}

#if defined(CONFIG_ARM64)
#include "arm64_uprobes.h"
#else
#include "x86_uprobes.h"
#endif

#endif
