// SPDX-License-Identifier: GPL-2.0-only
#include <stdbool.h>
#include <string.h>

#include "csv.h"

/* Whether a reader would find the separator too early, as with the text "a:" followed by "::". */
static bool would_split(const char *text, const char *separator)
{
	size_t len = strlen(text), whole = strlen(separator);

	for (size_t part = 1; part < whole && part <= len; part++)
		if (!memcmp(text + len - part, separator, part) &&
		    !memcmp(separator + part, separator, whole - part))
			return true;
	return strstr(text, separator);
}

/* A task can give itself any name, and a spreadsheet would run one that looks like a formula. */
void print_csv_text(FILE *out, const char *text, const char *separator)
{
	bool is_formula = *text && strchr("=+-@", *text);
	bool quoted = is_formula || strchr(text, '"') || would_split(text, separator) ||
		      *text == ' ' || (*text && text[strlen(text) - 1] == ' ');

	fputs(!quoted ? "" : is_formula ? "\"'" : "\"", out);
	for (; *text; text++) {
		if (*text == '"')
			fputc('"', out);
		fputc(*text, out);
	}
	if (quoted)
		fputc('"', out);
}
