/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Empty functions, one for each way that a kprobe gets past a first
 * instruction. The stepped one is what the compiler and ftrace make of {}.
 */
#include <linux/linkage.h>
#include <asm/assembler.h>

/* Not SYM_FUNC_START(), which always begins with a landing pad. */
.macro	empty_function name, first:vararg
	.balign	4
	.type	\name, %function
\name:
#ifdef CONFIG_ARM64_BTI_KERNEL
	bti	c
#endif
	\first
	nop
	ret
	.size	\name, . - \name
.endm

.macro	stub name, first:vararg
	.text
	empty_function kpmc_\name\()_stub, \first
	empty_function kpmc_\name\()_twin, \first
	.section .rodata, "a"
	.quad	kpmc_\name\()_twin, kpmc_\name\()_stub
.endm

	.section .rodata, "a"
	.balign	8
	.globl	kpmc_stubs
kpmc_stubs:
	stub stepped, mov x9, x30
	stub ret, ret
	stub branch, b . + 4
	stub adrp, adrp x9, kpmc_stubs
