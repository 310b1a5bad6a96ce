/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COMPAT_COMPILER_H
#define KPMC_COMPAT_COMPILER_H

#include <linux/compiler_attributes.h>

#ifndef __flatten
#define __flatten __attribute__((__flatten__))
#endif

/* For a loop of up to eight rounds. Only the newest kernels have unrolled_count(). */
#define kpmc_unrolled_for(clauses...)	\
	_Pragma("GCC unroll 8")		\
	for (clauses)

#ifndef __uninitialized
#if __has_attribute(__uninitialized__)
#define __uninitialized __attribute__((__uninitialized__))
#else
#define __uninitialized
#endif
#endif

#endif
