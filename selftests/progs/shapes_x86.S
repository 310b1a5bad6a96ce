/* SPDX-License-Identifier: GPL-2.0-only */
/* The ways in which a function can leave. See shapes.h. */
#include "shapes_macros.S"

function spin
	mov	$999, %eax
1:	dec	%eax
	jnz	1b
	ret
end_function spin

function only_returns
	ret
end_function only_returns

function framed
	push	%rbx
	call	spin
	call	only_returns
	mov	$20, %edi
	call	drain
	call	tail_calls
	pop	%rbx
	ret
end_function framed

function tail_calls
	jmp	spin
end_function tail_calls

function jumps_through
	mov	%rdi, %r11
	jmp	*%r11
end_function jumps_through

function drain
	dec	%rdi
	jg	drain
	ret
end_function drain

function ping
	dec	%rdi
	jnz	pong
	ret
end_function ping

function pong
	dec	%rdi
	jnz	ping
	ret
end_function pong

function by_table
	lea	.Lcases(%rip), %r9
	mov	%rdi, %r10
	jmp	*(%r9, %r10, 8)
.Lfirst:
	mov	$10, %eax
	ret
.Lsecond:
	mov	$20, %eax
	jmp	.Lcold
end_function by_table

function by_table.cold
.Lthird:
	mov	$30, %eax
.Lcold:
	ret
end_function by_table.cold

function has_data
	jmp	1f
2:	.byte	0xc3, 0xc3, 0xc3, 0xc3
1:	mov	2b(%rip), %eax
	ret
end_function has_data

function has_data_and_table
	lea	1f(%rip), %rax
	movslq	(%rax), %rcx
	add	%rcx, %rax
	jmp	*%rax
1:	.long	2f - 1b
2:	ret
end_function has_data_and_table

function is_atomic
	lock incl (%rdi)
	ret
end_function is_atomic

function is_misread
	vzeroupper
	ret
end_function is_misread

.macro condition name
function if_\name
	mov	$0, %eax
	cmp	%rsi, %rdi
	j\name	getpid@plt
	ret
end_function if_\name
	.pushsection .data.rel.ro
	.quad	if_\name
	.popsection
.endm

	.section .data.rel.ro, "aw"
	.p2align 3
.Lcases:
	.quad	.Lfirst, .Lsecond, .Lthird
	.globl	conditionals
conditionals:
	.text
.irp name, o, no, b, ae, e, ne, be, a, s, ns, p, np, l, ge, le, g
	condition \name
.endr
	.section .data.rel.ro
	.quad	0

	.section .note.GNU-stack, "", %progbits
