// SPDX-License-Identifier: GPL-2.0-only
/* Every flag, and how its value is read. */
#include <errno.h>
#include <limits.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "lib/text.h"
#include "options.h"

const char *const format_names[] = {
	"table", "json", "csv", "trace", "folded", "prometheus", NULL
};

const char *const hook_names[] = { "auto", "trampoline", "kretprobe", NULL };
const char *const order_names[] = { "total", "self", "calls", "mean", "max", NULL };

static const char *parse_switch(const char *text, void *field)
{
	*(bool *)field = true;
	return NULL;
}

static const char *parse_text(const char *text, void *field)
{
	*(const char **)field = text;
	return NULL;
}

/* As with perf, "\t" is a tab. */
static const char *parse_separator(const char *text, void *field)
{
	*(const char **)field = strcmp(text, "\\t") ? text : "\t";
	return *text && !strpbrk(text, "\"\r\n") ? NULL : "text without quotes or line ends";
}

static const char *parse_list(const char *text, void *field)
{
	append_text(field, ",", text);
	return NULL;
}

/* Moves @text past the number and the spaces around it. Returns 0 for a bad one. */
static unsigned int take_number(const char **text)
{
	unsigned long value;
	char *end;

	*text += strspn(*text, " \t\n");
	if (**text < '0' || **text > '9')
		return 0;
	value = strtoul(*text, &end, 10);
	*text = end + strspn(end, " \t\n");
	return value <= INT_MAX ? (unsigned int)value : 0;
}

static const char *parse_count(const char *text, void *field)
{
	*(unsigned int *)field = take_number(&text);
	return *(unsigned int *)field && !*text ? NULL : "a whole number from 1";
}

/* Returns what follows the number, or NULL for a bad one. */
static const char *take_large(const char *text, uint64_t *value)
{
	char *end;

	text += strspn(text, " \t");
	errno = 0;
	*value = strtoull(text, &end, 10);
	return *text >= '0' && *text <= '9' && *value && !errno ? end + strspn(end, " \t\n") : NULL;
}

static const char *parse_period(const char *text, void *field)
{
	text = take_large(text, field);
	return text && !*text ? NULL : "a whole number from 1";
}

static const char *parse_bytes(const char *text, void *field)
{
	static const char *const units[] = {
		"", "B", "", "K", "KB", "KiB", "M", "MB", "MiB", "G", "GB", "GiB",
	};
	uint64_t *bytes = field;

	text = take_large(text, bytes);
	for (size_t i = 0; text && i < ARRAY_SIZE(units); i++)
		if (!strcasecmp(text, units[i]) &&
		    !__builtin_mul_overflow(*bytes, 1ULL << 10 * (i / 3), bytes))
			return NULL;
	return "a size, as in 512K or 16M";
}

/* As pgrep and pidof print them, too. */
static const char *parse_tasks(const char *text, void *field)
{
	struct task_list *list = field;

	do {
		unsigned int id = take_number(&text);

		if (!id)
			return "ids, separated by commas";
		list->ids = grow_array(list->ids, list->nr, sizeof(*list->ids));
		list->ids[list->nr++] = (pid_t)id;
		text += strspn(text, ", ");
	} while (*text);
	return NULL;
}

static bool take_time(const char *text, double unit_ms, unsigned int *ms)
{
	char *unit;
	double value = strtod(text, &unit);

	unit += strspn(unit, " ");
	if (!strcasecmp(unit, "ms"))
		unit_ms = 1;
	else if (!strcasecmp(unit, "s"))
		unit_ms = 1e3;
	else if (!strcasecmp(unit, "m"))
		unit_ms = 60e3;
	else if (*unit)
		return false;
	value *= unit_ms;
	if (!(value >= 1 && value <= UINT_MAX))
		return false;
	/* In binary, 1.001 seconds fall just short of 1001 ms. */
	*ms = (unsigned int)(value + 0.001);
	return true;
}

static const char *parse_seconds(const char *text, void *field)
{
	return take_time(text, 1e3, field) ? NULL : "seconds, from 0.001 to 49 days' worth";
}

static const char *parse_milliseconds(const char *text, void *field)
{
	return take_time(text, 1, field) ? NULL : "milliseconds, from 1";
}

static bool take_word(const char *text, const char *const *words, unsigned int *index)
{
	for (*index = 0; words[*index]; ++*index)
		if (*text && !strcasecmp(text, words[*index]))
			return true;
	return false;
}

static const char *parse_by(const char *text, void *field)
{
	return take_word(text, by_names, field) ? NULL : "comm, pid, cpu or caller";
}

static const char *parse_hook(const char *text, void *field)
{
	return take_word(text, hook_names, field) ? NULL : "auto, trampoline or kretprobe";
}

static const char *parse_format(const char *text, void *field)
{
	if (take_word(text, format_names, field))
		return NULL;
	return "table, json or csv; or for some commands trace, folded or prometheus";
}

static const char *parse_order(const char *text, void *field)
{
	struct options *options = (void *)((char *)field - offsetof(struct options, order));

	options->has_order = true;
	return take_word(text, order_names, field) ? NULL : "total, self, calls, mean or max";
}

#define FIELD(name) offsetof(struct options, name)

const struct flag flags[NR_FLAGS] = {
	{ 'e', "event", "EVENTS", "what to count, separated by commas; may be repeated",
	  parse_list, FIELD(events) },
	{ 'a', "all-cpus", NULL, "count everything that every CPU does",
	  parse_switch, FIELD(all_cpus) },
	{ 'C', "cpu", "LIST", "only these CPUs, as in 0-3,6", parse_text, FIELD(cpus) },
	{ 'A', "no-aggr", NULL, "show each CPU, and not their sum", parse_switch, FIELD(per_cpu) },
	{ 'm', "multiplex", NULL, "take turns on the hardware, in place of holding it",
	  parse_switch, FIELD(multiplex) },
	{ 0, "functions", NULL, "list functions that can be profiled, and not events",
	  parse_switch, FIELD(functions) },
	{ 0, "self-test", NULL, "check pmc's figures against known truths on this machine",
	  parse_switch, FIELD(self_test) },
	{ 0, "resolve", "EVENTS", "show what the kernel would be asked for",
	  parse_list, FIELD(events) },
	{ 'd', "duration", "SECONDS", "measure for so long", parse_seconds, FIELD(duration_ms) },
	{ 0, "name", "NAME", "leave it running, for 'pmcctl show' and 'pmcctl stop'",
	  parse_text, FIELD(name) },
	{ 'p', "pid", "PIDS", "only these processes, with all their threads",
	  parse_tasks, FIELD(pids) },
	{ 't', "tid", "TIDS", "only these threads", parse_tasks, FIELD(tids) },
	{ 0, "cgroup", "PATH", "only this cgroup, and those below it", parse_text, FIELD(cgroup) },
	{ 0, "workload-only", NULL, "only COMMAND and its children",
	  parse_switch, FIELD(workload_only) },
	{ 0, "every", "N", "measure one call in N", parse_count, FIELD(every) },
	{ 0, "by", "KEY", "a row for each comm, pid, cpu or caller", parse_by, FIELD(by) },
	{ 0, "max-keys", "N", "at most so many such rows (256); the rest are " OTHER_KEY,
	  parse_count, FIELD(max_keys) },
	{ 0, "max-active", "N", "room for so many open calls of each kretprobe",
	  parse_count, FIELD(max_active) },
	{ 0, "hook", "HOOK", "for kernel functions: auto, trampoline or kretprobe",
	  parse_hook, FIELD(hook) },
	{ 0, "format", "FORMAT", NULL, parse_format, FIELD(format) },
	{ 'o', "output", "FILE", "write the results there", parse_text, FIELD(output) },
	{ 0, "sort", "FIGURE", "by the first event's total, self, calls, mean or max",
	  parse_order, FIELD(order) },
	{ 0, "hist", NULL, "add histograms", parse_switch, FIELD(histograms) },
	{ 'I', "interval", "MS", "show the results so far, every MS milliseconds",
	  parse_milliseconds, FIELD(interval_ms) },
	{ 'I', "interval-print", "MS", "show the counts of every MS milliseconds",
	  parse_milliseconds, FIELD(interval_ms) },
	{ 'r', "repeat", "N", "run COMMAND so many times, and show the mean and its error",
	  parse_count, FIELD(repeat) },
	{ 'x', "field-separator", "SEP", "write CSV, with SEP between the fields",
	  parse_separator, FIELD(separator) },
	{ 'j', "json-output", NULL, "write a JSON object on each line", parse_switch, FIELD(json) },
	{ 'c', "count", "N", "take a sample every N events", parse_period, FIELD(period) },
	{ 'F', "freq", "HZ", "take so many samples a second", parse_count, FIELD(frequency) },
	{ 'g', "stacks", NULL, "record the kernel's stack, for --format folded",
	  parse_switch, FIELD(stacks) },
	{ 0, "per-call", NULL, "write a row for each call, and no summary",
	  parse_switch, FIELD(per_call) },
	{ 0, "above", "EVENT=N", "only rows for the calls that cost more; may be repeated",
	  parse_list, FIELD(above) },
	{ 0, "buffer", "SIZE", "room for each CPU's records, as in 16M",
	  parse_bytes, FIELD(buffer_bytes) },
	{ 0, "fail-above", "EVENT=N%", "exit with 1 if a cost has risen by more; may be repeated",
	  parse_list, FIELD(fail_above) },
};

bool shapes_results(const struct options *options)
{
	return options->format || options->output || options->has_order || options->histograms ||
	       options->interval_ms;
}

void free_options(struct options *options)
{
	free(options->events);
	free(options->above);
	free(options->fail_above);
	free(options->pids.ids);
	free(options->tids.ids);
}
