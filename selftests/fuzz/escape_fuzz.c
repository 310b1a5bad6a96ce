// SPDX-License-Identifier: GPL-2.0-only
/* Anyone's text, in each format and back. The input is a line with a separator, then the text. */
#include <stdlib.h>
#include <string.h>

#include "capture.h"
#include "harness.h"
#include "lib/text.h"
#include "model/results.h"
#include "print/csv.h"
#include "print/format.h"
#include "print/json.h"
#include "print/output.h"
#include "print/prometheus.h"
#include "syntax.h"

void set_up(void)
{
}

static void try_csv(const char *text, const char *separator)
{
	bool is_formula = *text && strchr("=+-@", *text);
	const char *line;

	begin_capture();
	for (int i = 0; i < 2; i++) {
		print_csv_text(stdout, text, separator);
		fputs(i ? "\n" : separator, stdout);
	}
	line = end_capture(0).out;
	for (int i = 0; i < 2; i++) {
		char *field = take_csv_field(&line, separator);

		EXPECT(!is_formula || *field == '\'', field);
		EXPECT(!strcmp(field + is_formula, text), field);
		line += i ? 1 : strlen(separator);
		free(field);
	}
	EXPECT(!*line, line);
}

static void try_json(const char *text)
{
	char *escaped = json_escape(text);
	json_object *string = json_tokener_parse(escaped);

	EXPECT(string && !strcmp(json_object_get_string(string), text), escaped);
	json_object_put(string);
	free(escaped);
}

static void try_prometheus(const char *text)
{
	char *label = with_label(NULL, "key", text);
	const char *c = label + strlen("key=\"");

	for (; *c != '"'; c++) {
		if (*c == '\\')
			EXPECT(strchr("\\\"", *++c), label);
		EXPECT(*c && *c == *text++, label);
	}
	EXPECT(!*text && !c[1], label);
	free(label);
}

/* As a function's label, and in the heading of a ratio, which is cut to fit its cell. */
static void try_table(const char *text)
{
	struct function function = { .label = (char *)text, .hook = "" };
	struct results results = {
		.nr_events = 2,
		.events = { xasprintf("%s-misses", text), xasprintf("%ss", text) },
		.functions = &function,
		.nr_functions = 1,
	};

	function.all = new_row(&results, NULL);
	function.all.calls.calls = 1;
	begin_capture();
	print_profile_table(stdout, &results, &(struct output_options){}, true);
	end_capture(0);
	free(function.all.costs);
	free((char *)results.events[0]);
	free((char *)results.events[1]);
}

void fuzz(char *data, size_t size)
{
	char *lines[2], *text;

	if (split_lines(data, lines, 2) < 2)
		return;
	text = make_printable(xstrdup(lines[1]));
	EXPECT(is_printable(text, ""), text);
	EXPECT(is_printable(lines[1], "") == !strcmp(text, lines[1]), text);
	/* As -x takes it. */
	if (*lines[0] && !strchr(lines[0], '"'))
		try_csv(text, make_printable(lines[0]));
	try_json(text);
	try_prometheus(text);
	try_table(text);
	free(text);
}
