/* SPDX-License-Identifier: GPL-2.0-only */
/* The interface is described in probes.h. */
#ifndef KPMC_ARCH_X86_PROBES_H
#define KPMC_ARCH_X86_PROBES_H

#include <asm/text-patching.h>

/* Under FineIBT only a checked call can enter a function: its own ENDBR is gone. */
#define __kpmc_calls_specimen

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

/* With one user a site calls that user's own stub, which is allocated among the modules. */
static inline bool kpmc_arch_shares_ftrace(const struct kprobe *probe)
{
	union text_poke_insn call;

	return (probe->flags & KPROBE_FLAG_FTRACE) &&
	       !copy_from_kernel_nofault(&call, probe->addr, CALL_INSN_SIZE) &&
	       call.opcode == CALL_INSN_OPCODE &&
	       (unsigned long)probe->addr + CALL_INSN_SIZE + call.disp < MODULES_VADDR;
}

#define KPMC_CALL_SIZE CALL_INSN_SIZE

static inline unsigned long kpmc_arch_body(const struct kprobe *probe)
{
	return probe->flags & KPROBE_FLAG_FTRACE ? (unsigned long)probe->addr + CALL_INSN_SIZE : 0;
}

/* A call reaches everything. */
static inline int kpmc_arch_route(unsigned long body)
{
	return kpmc_x86_is_hooked(READ_ONCE(*(const u8 *)(body - CALL_INSN_SIZE))) ? 0 : -1;
}

static inline bool kpmc_arch_is_shared(unsigned long body, const struct ftrace_ops *ops)
{
	s32 distance;

	return copy_from_kernel_nofault(&distance, (void *)body - sizeof(s32), sizeof(s32)) ||
	       body + distance != (unsigned long)kpmc_trampoline;
}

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
