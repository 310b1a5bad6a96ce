/* SPDX-License-Identifier: GPL-2.0-only */
/* Changed byte by byte, hardly any JSON would get past its parser. */
#ifndef FUZZ_MUTATE_JSON_H
#define FUZZ_MUTATE_JSON_H

#include <stddef.h>
#include <stdint.h>

/* With the arguments and the result of LLVMFuzzerCustomMutator(). */
size_t mutate_json(uint8_t *data, size_t size, size_t most, unsigned int seed);

#endif
