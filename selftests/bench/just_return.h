/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BENCH_JUST_RETURN_H
#define BENCH_JUST_RETURN_H

/* One instruction. From C it would get ftrace's padding and a stack frame. */
long just_return(void *first, unsigned long second, void *third);
asm(".pushsection .text; .p2align 2; just_return: ret; .popsection");

#endif
