// SPDX-License-Identifier: GPL-2.0-only
#include <stdbool.h>
#include <string.h>

#include "csv.h"

/* A task can give itself any name, and a spreadsheet would run one that looks like a formula. */
void print_csv_text(FILE *out, const char *text, const char *separator)
{
	bool is_formula = *text && strchr("=+-@", *text);
	bool quoted = is_formula || strchr(text, '"') || strstr(text, separator) || *text == ' ' ||
		      (*text && text[strlen(text) - 1] == ' ');

	fputs(!quoted ? "" : is_formula ? "\"'" : "\"", out);
	for (; *text; text++) {
		if (*text == '"')
			fputc('"', out);
		fputc(*text, out);
	}
	if (quoted)
		fputc('"', out);
}
