/* SPDX-License-Identifier: GPL-2.0-only */
/* A program of exactly 2,004 instructions. */
	.globl	_start
#ifdef __aarch64__
_start:	mov	x1, #1000
1:	subs	x1, x1, #1
	b.ne	1b
	mov	x0, #0
	mov	x8, #93		/* exit */
	svc	#0
#else
_start:	mov	$1000, %ecx
1:	dec	%ecx
	jnz	1b
	xor	%edi, %edi
	mov	$60, %eax	/* exit */
	syscall
#endif
	.section .note.GNU-stack, "", %progbits
