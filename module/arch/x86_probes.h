/* SPDX-License-Identifier: GPL-2.0-only */
/* The interface is described in probes.h. */
#ifndef KPMC_ARCH_X86_PROBES_H
#define KPMC_ARCH_X86_PROBES_H

#include <asm/text-patching.h>

/* Under FineIBT only a checked call can enter a function: its own ENDBR is gone. */
#define __kpmc_calls_stub

enum {
	KPMC_VARIANT_FTRACE,
	KPMC_VARIANT_TRAP,
};

#ifdef CONFIG_KPROBES
/* A trap may be turned into a jump at any time, and costs by the instruction under it. */
static inline unsigned int kpmc_arch_variant(const struct kprobe *probe, bool *rough)
{
	*rough = !(probe->flags & KPROBE_FLAG_FTRACE);
	return *rough ? KPMC_VARIANT_TRAP : KPMC_VARIANT_FTRACE;
}

static inline bool kpmc_arch_is_notrace(const struct kprobe *probe)
{
	return IS_ENABLED(CONFIG_KPROBES_ON_FTRACE) && !(probe->flags & KPROBE_FLAG_FTRACE);
}

/* A call; a jump, for BPF's fexit; or a trap, for a kprobe or while it is patched. */
static inline bool kpmc_x86_is_hooked(u8 opcode)
{
	return opcode == CALL_INSN_OPCODE || opcode == JMP32_INSN_OPCODE ||
	       opcode == INT3_INSN_OPCODE;
}

/* A site that is not in use is a five-byte nop. It may follow an ENDBR. */
static inline bool kpmc_x86_may_be_site(const u8 *code)
{
	return kpmc_x86_is_hooked(code[0]) || (code[0] == 0x0f && code[1] == 0x1f);
}

static inline bool kpmc_arch_looks_notrace(const void *function)
{
	u8 code[6];

	return IS_ENABLED(CONFIG_KPROBES_ON_FTRACE) &&
	       !copy_from_kernel_nofault(code, function, sizeof(code)) &&
	       !kpmc_x86_may_be_site(code) && !kpmc_x86_may_be_site(code + 4);
}

static inline bool kpmc_arch_is_disarmed(const struct kprobe *probe)
{
	u8 opcode;

	return !copy_from_kernel_nofault(&opcode, probe->addr, sizeof(opcode)) &&
	       !kpmc_x86_is_hooked(opcode);
}

static inline const void *kpmc_arch_ftrace_site(const struct kprobe *probe)
{
	return probe->flags & KPROBE_FLAG_FTRACE ? probe->addr : NULL;
}

/*
 * With one user a site calls that user's own stub, which is allocated among the modules.
 * With more it calls ftrace's, in the kernel's text.
 */
static __always_inline bool kpmc_arch_site_is_shared(const void *site)
{
	s32 distance = ((const union text_poke_insn *)site)->disp;

	return (distance != 0) & ((unsigned long)site + CALL_INSN_SIZE + distance < MODULES_VADDR);
}

#define KPMC_CALL_SIZE CALL_INSN_SIZE

static inline unsigned long kpmc_arch_body(const struct kprobe *probe)
{
	return probe->flags & KPROBE_FLAG_FTRACE ? (unsigned long)probe->addr + CALL_INSN_SIZE : 0;
}

/* A call reaches everything. */
static inline int kpmc_arch_route(unsigned long body, void (*trampoline)(void))
{
	return kpmc_x86_is_hooked(READ_ONCE(*(const u8 *)(body - CALL_INSN_SIZE))) ? 0 : -1;
}

static __always_inline bool kpmc_arch_has_kprobe(unsigned long body)
{
	return false;
}

#ifdef CONFIG_DYNAMIC_FTRACE_WITH_DIRECT_CALLS
/* ftrace_regs_caller goes on at orig_ax, and restores %r10, which is free at an entry. */
static __always_inline bool kpmc_arch_call_directly(struct ftrace_regs *fregs,
						    void (*trampoline)(void), unsigned long body)
{
	struct pt_regs *regs = ftrace_get_regs(fregs);

	if (regs) {
		regs->orig_ax = (unsigned long)trampoline;
		regs->r10 = body;
	}
	return true;
}
#endif

/* A trap in the kernel is entered as an NMI is. */
static __always_inline unsigned int kpmc_arch_probed_count(const struct kprobe *probe)
{
	unsigned int count = preempt_count();

	if (unlikely(count & NMI_MASK) && !(probe->flags & KPROBE_FLAG_FTRACE))
		count -= NMI_OFFSET + HARDIRQ_OFFSET;
	return count;
}
#endif

static __always_inline unsigned long kpmc_arch_caller(struct pt_regs *regs)
{
	return READ_ONCE_NOCHECK(*(unsigned long *)kernel_stack_pointer(regs));
}

#endif
