/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Empty functions, one for each way that a kprobe gets past a first
 * instruction. The stepped one is what the compiler and ftrace make of {}.
 */
#include <linux/linkage.h>
#include <asm/assembler.h>

.macro	landing_pad
#ifdef CONFIG_ARM64_BTI_KERNEL
	bti	c
#endif
.endm

/*
 * Not SYM_FUNC_START(), which always begins with a landing pad. With BTI a compiled function
 * begins with one too. The other stubs keep theirs before the symbol, so that the kprobe is
 * on the instruction that they stand for.
 */
.macro	empty_function name, compiled, first:vararg
	.balign	4
.L\name:
	.if	!\compiled
	landing_pad
	.endif
	.type	\name, %function
\name:
	.if	\compiled
	landing_pad
	.endif
	\first
	nop
	ret
	.size	\name, . - \name
.endm

.macro	stub name, compiled, first:vararg
	.text
	empty_function kpmc_\name\()_stub, \compiled, \first
	empty_function kpmc_\name\()_twin, \compiled, \first
	.section .rodata, "a"
	.quad	.Lkpmc_\name\()_twin, .Lkpmc_\name\()_stub, kpmc_\name\()_stub
.endm

	.section .rodata, "a"
	.balign	8
	.globl	kpmc_stubs
kpmc_stubs:
	stub stepped, 1, mov x9, x30
	stub ret, 0, ret
	stub branch, 0, b . + 4
	stub adrp, 0, adrp x9, kpmc_stubs
