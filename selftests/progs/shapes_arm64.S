/* SPDX-License-Identifier: GPL-2.0-only */
/* The ways in which a function can leave. See shapes.h. */
#include "shapes_macros.S"

function spin
	mov	x9, #999
1:	subs	x9, x9, #1
	b.ne	1b
	ret
end_function spin

function only_returns
	ret
end_function only_returns

function framed
	stp	x29, x30, [sp, #-16]!
	bl	spin
	bl	only_returns
	mov	x0, #20
	bl	drain
	bl	tail_calls
	ldp	x29, x30, [sp], #16
	ret
end_function framed

function tail_calls
	b	spin
end_function tail_calls

function jumps_through
	mov	x16, x0
	br	x16
end_function jumps_through

function drain
	subs	x0, x0, #1
	b.gt	drain
	ret
end_function drain

function ping
	sub	x0, x0, #1
	cbnz	x0, pong
	ret
end_function ping

function pong
	sub	x0, x0, #1
	cbnz	x0, ping
	ret
end_function pong

function by_table
	adr	x9, .Lcases
	ldr	x9, [x9, x0, lsl #3]
	br	x9
.Lfirst:
	mov	w0, #10
	ret
.Lsecond:
	mov	w0, #20
	b	.Lcold
end_function by_table

function by_table.cold
.Lthird:
	mov	w0, #30
.Lcold:
	ret
end_function by_table.cold

function has_data
	b	1f
2:	.word	0xd65f03c0
1:	ldr	w0, 2b
	ret
end_function has_data

function has_data_and_table
	adr	x0, 1f
	ldrsw	x1, [x0]
	add	x0, x0, x1
	br	x0
1:	.word	2f - 1b
2:	ret
end_function has_data_and_table

function is_atomic
	ldxr	w1, [x0]
	ret
end_function is_atomic

	.arch	armv8.3-a
function signs_return
	paciasp
	stp	x29, x30, [sp, #-32]!
	bl	spin
	ldp	x29, x30, [sp], #32
	retaa
end_function signs_return

.macro condition name, branch:vararg
function if_\name
	cmp	x0, x1
	mov	x2, x0
	mov	x0, #0
	\branch	1f
	ret
end_function if_\name
	/* No function covers this, so a call ends at the branch. */
1:	b	getpid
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
.irp name, eq, ne, cs, cc, mi, pl, vs, vc, hi, ls, ge, lt, gt, le
	condition \name, b.\name
.endr
	condition zero, cbz x2,
	condition low_word, cbnz w2,
	condition even, tbz x2, #0,
	condition negative, tbnz x2, #63,
	.section .data.rel.ro
	.quad	0

	.section .note.GNU-stack, "", %progbits
