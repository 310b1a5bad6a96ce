/* SPDX-License-Identifier: GPL-2.0-only */
/* The interface is described in probes.h. */
#ifndef KPMC_ARCH_ARM64_PROBES_H
#define KPMC_ARCH_ARM64_PROBES_H

#include <asm/insn.h>

/* Most first instructions are stepped, at the price of a second trap. The rest are simulated. */
enum {
	KPMC_VARIANT_STEPPED,
	KPMC_VARIANT_RET,
	KPMC_VARIANT_BRANCH,
	KPMC_VARIANT_ADRP,
};

#ifdef CONFIG_KPROBES
static inline unsigned int kpmc_arch_variant(const struct kprobe *probe, bool *rough)
{
	u32 instruction = (__force u32)probe->opcode;

	if (probe->ainsn.api.insn)
		return KPMC_VARIANT_STEPPED;
	/* The specimens then begin with a landing pad, which is stepped. */
	*rough = IS_ENABLED(CONFIG_ARM64_BTI_KERNEL);
	if (aarch64_insn_is_ret(instruction))
		return KPMC_VARIANT_RET;
	if (aarch64_insn_is_b(instruction))
		return KPMC_VARIANT_BRANCH;
	*rough |= !aarch64_insn_is_adrp(instruction);
	return KPMC_VARIANT_ADRP;
}

/* ftrace makes this of the first instruction, or of the one after a landing pad. */
#define KPMC_MOV_X9_LR 0xaa1e03e9

static inline bool kpmc_arm64_is_notrace(u32 first, const u32 *function)
{
	u32 second;

	if (!IS_ENABLED(CONFIG_DYNAMIC_FTRACE_WITH_REGS) &&
	    !IS_ENABLED(CONFIG_DYNAMIC_FTRACE_WITH_ARGS))
		return false;
	if (first == KPMC_MOV_X9_LR)
		return false;
	return !aarch64_insn_is_hint(first) ||
	       copy_from_kernel_nofault(&second, function + 1, sizeof(second)) ||
	       second != KPMC_MOV_X9_LR;
}

static inline bool kpmc_arch_is_notrace(const struct kprobe *probe)
{
	return kpmc_arm64_is_notrace((__force u32)probe->opcode, (__force u32 *)probe->addr);
}

static inline bool kpmc_arch_looks_notrace(const void *function)
{
	u32 first;

	return !copy_from_kernel_nofault(&first, function, sizeof(first)) &&
	       !aarch64_insn_is_brk(first) && kpmc_arm64_is_notrace(first, function);
}
#endif

static __always_inline unsigned int kpmc_arch_probed_count(const struct kprobe *probe)
{
	return preempt_count();
}

/* It is not signed yet. */
static __always_inline unsigned long kpmc_arch_caller(struct pt_regs *regs)
{
	return procedure_link_pointer(regs);
}

static inline unsigned long kpmc_arch_user_caller(struct pt_regs *regs)
{
	return procedure_link_pointer(regs);
}

static inline unsigned long kpmc_arch_user_stack_at_entry(struct pt_regs *regs)
{
	return user_stack_pointer(regs);
}

#endif
