/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BENCH_JUST_RETURN_H
#define BENCH_JUST_RETURN_H

#if defined(CONFIG_ARM64) || !defined(__KERNEL__)
#define JUST_RETURN_LENGTH 1

/* One instruction. From C it would get ftrace's padding and a stack frame. */
long just_return(void *first, unsigned long second, void *third);
asm(".pushsection .text; .p2align 2; just_return: ret; .popsection");
#else
/* Its landing pad, and a return by way of a thunk. objtool allows no bare one. */
#define JUST_RETURN_LENGTH 3

static noinline notrace __aligned(64) void just_return(void)
{
}
#endif

#endif
