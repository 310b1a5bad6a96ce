/* SPDX-License-Identifier: GPL-2.0-only */
/* How a kernel function gets its arguments on this machine. */
#ifndef PMCCTL_SYMBOLS_ABI_H
#define PMCCTL_SYMBOLS_ABI_H

#include <bpf/btf.h>

/*
 * Sets @bytes to the size of those that go on the stack, and returns NULL. Or
 * returns why that cannot be told, in words that follow "it".
 */
const char *measure_stack_arguments(const struct btf *btf, const struct btf_type *function,
				    unsigned int *bytes);

#endif
