// SPDX-License-Identifier: GPL-2.0-only
#include "calls.h"
#include "format.h"
#include "lib/text.h"

const struct format formats[] = {
	[FORMAT_TABLE] = { "table", print_profile_table, &table_calls,
			   PRINTS_STAT | PRINTS_SAMPLES | PRINTS_DIFF },
	[FORMAT_JSON] = { "json", print_profile_json, &json_calls, PRINTS_STAT },
	[FORMAT_CSV] = { "csv", print_profile_csv, &csv_calls,
			 PRINTS_STAT | PRINTS_SAMPLES | PRINTS_DIFF },
	[FORMAT_TRACE] = { "trace", NULL, &trace_calls, 0 },
	[FORMAT_FOLDED] = { "folded", NULL, NULL, PRINTS_SAMPLES },
	[FORMAT_PROMETHEUS] = { "prometheus", NULL, NULL, PRINTS_METRICS },
	{},
};

const char format_summary[] =
	"table, json or csv; or for some commands trace, folded or prometheus";

bool format_prints(const struct format *format, unsigned int what)
{
	return what & ((format->print_profile ? PRINTS_PROFILE : 0) |
		       (format->calls ? PRINTS_CALLS : 0) | format->also_prints);
}

char *list_formats(unsigned int what)
{
	char *list = NULL;

	for_each_format(format)
		if (format_prints(format, what))
			append_text(&list, " ", format->name);
	return list;
}
