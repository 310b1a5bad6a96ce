/* SPDX-License-Identifier: GPL-2.0-only */
/* An arm64 program of exactly 2,004 instructions. */
	.globl	_start
_start:	mov	x1, #1000
1:	subs	x1, x1, #1
	b.ne	1b
	mov	x0, #0
	mov	x8, #93		/* exit */
	svc	#0
