/* SPDX-License-Identifier: GPL-2.0-only */
/* What every fuzzer has: an input, and a way to fail. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* libFuzzer has no header for C. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned int seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/* Each NAME_fuzz.c defines these. @data has a NUL after it, and may be changed. */
void set_up(void);
void fuzz(char *data, size_t size);

/* A finding, unless @property holds. @evidence is text to show with it. */
#define EXPECT(property, evidence) \
	((property) ? (void)0 : report_finding(__FILE__, __LINE__, #property, evidence))

__attribute__((noreturn))
void report_finding(const char *file, int line, const char *property, const char *evidence);

/* Splits @text into at most @most @lines, and returns how many. The last takes the rest. */
int split_lines(char *text, char **lines, int most);

/* A library call's result. Call forget_error() before it, so that no old reason is taken. */
void forget_error(void);
void expect_reason(int err);

#endif
