/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_ARCH_ARM64_UPROBES_H
#define KPMC_ARCH_ARM64_UPROBES_H

#include <linux/bitfield.h>
#include <asm/insn.h>

#define KPMC_INSN_SIZE AARCH64_INSN_SIZE

static inline u32 kpmc_arm64_word(const u8 *insn)
{
	return le32_to_cpup((const __le32 *)insn);
}

/* The kernel itself refuses all that it would get wrong, but takes another's breakpoint. */
static inline bool kpmc_arch_is_unsafe(const u8 *insn)
{
	return aarch64_insn_is_brk(kpmc_arm64_word(insn));
}

static inline bool kpmc_arch_is_emulated(const u8 *insn)
{
	u32 word = kpmc_arm64_word(insn);

	/* Linux 6.1 does not export aarch64_insn_is_branch(). */
	return aarch64_insn_is_b(word) || aarch64_insn_is_bl(word) || aarch64_insn_is_bcond(word) ||
	       aarch64_insn_is_br(word) || aarch64_insn_is_blr(word) || aarch64_insn_is_ret(word) ||
	       aarch64_insn_is_cbz(word) || aarch64_insn_is_cbnz(word) ||
	       aarch64_insn_is_tbz(word) || aarch64_insn_is_tbnz(word) ||
	       aarch64_insn_is_adr_adrp(word);
}

static inline bool kpmc_arm64_holds(unsigned int condition, u64 pstate)
{
	bool n = pstate & PSR_N_BIT, z = pstate & PSR_Z_BIT;
	bool c = pstate & PSR_C_BIT, v = pstate & PSR_V_BIT;
	const bool nesting[] = { z, c, n, v, c && !z, n == v, n == v && !z };

	return condition / 2 >= ARRAY_SIZE(nesting) || nesting[condition / 2] != (condition & 1);
}

static inline unsigned long kpmc_arch_destination(const u8 *insn, struct pt_regs *regs)
{
	u32 word = kpmc_arm64_word(insn);
	u64 tested = pt_regs_read_reg(regs, FIELD_GET(GENMASK(4, 0), word));
	s64 words = sign_extend64(FIELD_GET(GENMASK(23, 5), word), 18);
	bool is_wide = word & BIT(31), if_set = word & BIT(24), taken = false;

	if (aarch64_insn_is_br(word))
		return pt_regs_read_reg(regs, FIELD_GET(GENMASK(9, 5), word));
	if (aarch64_insn_is_b(word)) {
		words = sign_extend64(FIELD_GET(GENMASK(25, 0), word), 25);
		taken = true;
	} else if (aarch64_insn_is_bcond(word)) {
		taken = kpmc_arm64_holds(FIELD_GET(GENMASK(3, 0), word), regs->pstate);
	} else if (aarch64_insn_is_cbz(word) || aarch64_insn_is_cbnz(word)) {
		taken = !!(is_wide ? tested : (u32)tested) == if_set;
	} else if (aarch64_insn_is_tbz(word) || aarch64_insn_is_tbnz(word)) {
		unsigned int bit = 32 * is_wide + FIELD_GET(GENMASK(23, 19), word);

		words = sign_extend64(FIELD_GET(GENMASK(18, 5), word), 13);
		taken = !!(tested & BIT_ULL(bit)) == if_set;
	}
	return taken ? regs->pc + words * AARCH64_INSN_SIZE : 0;
}

static inline unsigned long kpmc_arch_user_caller(struct pt_regs *regs)
{
	return procedure_link_pointer(regs);
}

static inline unsigned long kpmc_arch_goroutine(struct pt_regs *regs)
{
	return regs->regs[28];
}

/* The copy in the task is written only when it is switched out. */
static inline unsigned long kpmc_arch_thread_pointer(void)
{
	return read_sysreg(tpidr_el0);
}

#endif
