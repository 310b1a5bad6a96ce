/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Printing the fields of a call's row without printf(), which is too slow to keep up with the
 * module's records.
 */
#ifndef PMCCTL_PRINT_FAST_PRINT_H
#define PMCCTL_PRINT_FAST_PRINT_H

#include <stdint.h>
#include <stdio.h>

static inline void write_text(FILE *out, const char *text)
{
	for (; *text; text++)
		putc_unlocked(*text, out);
}

/* Writes @before, then @value / 10^@decimals, right-aligned in @width columns. */
static inline void write_fixed(FILE *out, const char *before, uint64_t value, int decimals,
			       int width)
{
	char text[32], *start = text + sizeof(text);
	int digits = 0;

	*--start = '\0';
	do {
		*--start = (char)('0' + value % 10);
		value /= 10;
		if (++digits == decimals)
			*--start = '.';
	} while (value || digits <= decimals);
	write_text(out, before);
	for (width -= digits + !!decimals; width > 0; width--)
		putc_unlocked(' ', out);
	write_text(out, start);
}

static inline void write_number(FILE *out, const char *before, uint64_t value)
{
	write_fixed(out, before, value, 0, 0);
}

#endif
