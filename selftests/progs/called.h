/* SPDX-License-Identifier: GPL-2.0-only */
/* User functions of known cost. */
#ifndef SELFTESTS_CALLED_H
#define SELFTESTS_CALLED_H

#define UNTOUCHED __attribute__((noinline, used))

/* On arm64, a function of exactly 2,000 instructions. */
#ifdef __aarch64__
#define LOOP_BODY "mov x9, #999\n1: subs x9, x9, #1\nb.ne 1b\nret\n"
#else
#define LOOP_BODY "mov $999, %eax\n1: dec %eax\njnz 1b\nret\n"
#endif

#define LOOP_FUNCTION(name)								\
	asm(".pushsection .text; .p2align 2; .globl " #name "; .type " #name ", %function\n"	\
	    #name ":\n" LOOP_BODY ".size " #name ", . - " #name "; .popsection")

void loop_in_program(void);
void loop_in_library(void);
/* An IFUNC for the one above. */
void chosen_in_library(void);
void call_namesake_twice(void);

#endif
