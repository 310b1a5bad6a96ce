/* SPDX-License-Identifier: GPL-2.0-only */
.macro function name
	.text
	.p2align 2
	.globl	\name
	.hidden	\name
	.type	\name, %function
\name:
	.cfi_startproc
.endm

.macro end_function name
	.cfi_endproc
	.size	\name, . - \name
.endm
