/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's decoder is not exported, and only a few opcodes matter here. */
#ifndef KPMC_ARCH_X86_UPROBES_H
#define KPMC_ARCH_X86_UPROBES_H

#include <asm/insn.h>

#define KPMC_INSN_SIZE MAX_UINSN_BYTES

struct kpmc_x86_insn {
	const u8 *opcode;
	u8 rex;
	bool repeats;
};

static inline struct kpmc_x86_insn kpmc_x86_skip_prefixes(const u8 *bytes)
{
	struct kpmc_x86_insn insn = { .opcode = bytes };

	/* Up to seven bytes are read from the opcode on. */
	for (; insn.opcode < bytes + KPMC_INSN_SIZE - 7; insn.opcode++) {
		u8 byte = *insn.opcode;

		if ((byte & 0xf0) == 0x40)
			insn.rex = byte;
		else if (byte == 0xf2 || byte == 0xf3)
			insn.repeats = true;
		else if ((byte & 0xfc) != 0x64)
			break;
	}
	return insn;
}

/* A short or near jump, a call or a nop, as branch_setup_xol_ops() tells them. */
static inline bool kpmc_x86_is_branch(const u8 *opcode)
{
	return *opcode == 0xeb || *opcode == 0xe9 || *opcode == 0xe8 || *opcode == 0x90 ||
	       (*opcode & 0xf0) == 0x70 || (*opcode == 0x0f && (opcode[1] & 0xf0) == 0x80);
}

static inline bool kpmc_arch_is_unsafe(const u8 *bytes)
{
	struct kpmc_x86_insn insn = kpmc_x86_skip_prefixes(bytes);

	switch (*insn.opcode) {
	/* After a VEX or EVEX prefix, the kernel takes vzeroupper for ja, and vpor for jmp. */
	case 0xc5:
		return kpmc_x86_is_branch(insn.opcode + 2);
	case 0xc4:
		return kpmc_x86_is_branch(insn.opcode + 3);
	case 0x62:
		return kpmc_x86_is_branch(insn.opcode + 4);
	/* Each round of a string instruction would hit the breakpoint again. */
	case 0xa4 ... 0xaf:
		return insn.repeats;
	/* syscall and pushf would keep the trap flag of the single step. */
	case 0x0f:
		return insn.opcode[1] == 0x05;
	case 0x9c:
	case UPROBE_SWBP_INSN:
		return true;
	default:
		return false;
	}
}

static inline bool kpmc_arch_is_emulated(const u8 *bytes)
{
	struct kpmc_x86_insn insn = kpmc_x86_skip_prefixes(bytes);
	bool is_push = (*insn.opcode & 0xf8) == 0x50;

	return kpmc_x86_is_branch(insn.opcode) ||
	       (is_push && insn.opcode == bytes + (insn.rex == 0x41));
}

static inline bool kpmc_x86_holds(u8 opcode, unsigned long flags)
{
	bool o = flags & X86_EFLAGS_OF, c = flags & X86_EFLAGS_CF, z = flags & X86_EFLAGS_ZF;
	bool s = flags & X86_EFLAGS_SF, p = flags & X86_EFLAGS_PF;
	const bool nesting[] = { o, c, z, c || z, s, p, s != o, z || s != o };

	return nesting[(opcode >> 1) & 7] != (opcode & 1);
}

static inline unsigned long kpmc_x86_register(const struct pt_regs *regs, u8 low, bool high)
{
	const unsigned long all[] = {
		regs->ax, regs->cx, regs->dx, regs->bx, regs->sp, regs->bp, regs->si, regs->di,
		regs->r8, regs->r9, regs->r10, regs->r11,
		regs->r12, regs->r13, regs->r14, regs->r15,
	};

	return all[low + 8 * high];
}

static inline s32 kpmc_x86_s32(const u8 *bytes)
{
	s32 value;

	memcpy(&value, bytes, sizeof(value));
	return value;
}

static inline unsigned long kpmc_x86_indirect(const u8 *bytes, struct kpmc_x86_insn insn,
					      const struct pt_regs *regs)
{
	u8 mod = X86_MODRM_MOD(insn.opcode[1]), base = X86_MODRM_RM(insn.opcode[1]);
	const u8 *next = insn.opcode + 2;
	unsigned long address = 0, pointer;

	if (mod == 3)
		return kpmc_x86_register(regs, base, X86_REX_B(insn.rex));
	if (base == 4) {
		u8 sib = *next++, index = X86_SIB_INDEX(sib);

		base = X86_SIB_BASE(sib);
		if (index != 4 || X86_REX_X(insn.rex))
			address = kpmc_x86_register(regs, index, X86_REX_X(insn.rex)) <<
				  X86_SIB_SCALE(sib);
	} else if (base == 5 && !mod) {
		address = regs->ip + (next - bytes) + sizeof(s32);
	}
	if (base != 5 || mod)
		address += kpmc_x86_register(regs, base, X86_REX_B(insn.rex));
	if (mod == 1)
		address += (s8)*next;
	else if (mod == 2 || base == 5)
		address += kpmc_x86_s32(next);
	/* A table that is not in memory may lead anywhere. */
	return kpmc_peek_user(address, &pointer) ? pointer : KPMC_UNKNOWN_DESTINATION;
}

static inline unsigned long kpmc_arch_destination(const u8 *bytes, struct pt_regs *regs)
{
	struct kpmc_x86_insn insn = kpmc_x86_skip_prefixes(bytes);
	const u8 *opcode = insn.opcode;
	unsigned long ip = regs->ip + (opcode - bytes);

	if (*opcode == 0xeb || ((*opcode & 0xf0) == 0x70 && kpmc_x86_holds(*opcode, regs->flags)))
		return ip + 2 + (s8)opcode[1];
	if (*opcode == 0xe9)
		return ip + 5 + kpmc_x86_s32(opcode + 1);
	if (*opcode == 0x0f && (opcode[1] & 0xf0) == 0x80 && kpmc_x86_holds(opcode[1], regs->flags))
		return ip + 6 + kpmc_x86_s32(opcode + 2);
	if (*opcode == 0xff && X86_MODRM_REG(opcode[1]) == 4)
		return kpmc_x86_indirect(bytes, insn, regs);
	return 0;
}

static inline unsigned long kpmc_arch_user_caller(struct pt_regs *regs)
{
	unsigned long address;

	return kpmc_peek_user(regs->sp, &address) ? address : 0;
}

static inline unsigned long kpmc_arch_goroutine(struct pt_regs *regs)
{
	return regs->r14;
}

static inline unsigned long kpmc_arch_thread_pointer(void)
{
	return current->thread.fsbase;
}

#endif
