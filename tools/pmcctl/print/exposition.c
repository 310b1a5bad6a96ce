// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "lib/text.h"
#include "prometheus.h"

static const struct {
	const char *name, *type, *help;
} families[NR_FAMILIES] = {
	{ "pmc_events_total", "counter", "Events that a set has counted, never scaled" },
	{ "pmc_enabled_seconds_total", "counter", "Time for which the event was meant to count" },
	{ "pmc_running_seconds_total", "counter", "Time for which the event had the hardware" },
	{ "pmc_event_state", "gauge", "Always 1, with the event's state as a label" },
	{ "pmc_event_note", "gauge", "Always 1, with what the count lacks as a label" },
	{ "pmc_calls_total", "counter", "Calls that returned and were measured" },
	{ "pmc_calls_in_flight", "gauge", "Calls that are open" },
	{ "pmc_calls_missed_total", "counter", "Calls that could not be opened" },
	{ "pmc_calls_discarded_total", "counter", "Calls that were opened and not measured" },
	{ "pmc_calls_disturbed_total", "counter", "Measured calls that slept or were interrupted" },
	{ "pmc_calls_passed_over_total", "counter", "Calls whose self has an unmeasured callee" },
	{ "pmc_calls_ended_at_jump_total", "counter", "Calls that lack the cost of a tail call" },
	{ "pmc_stray_ends_total", "counter", "Ends of a span that had no beginning" },
	{ "pmc_cost_total", "counter", "Events in the calls, with a recursion counted once" },
	{ "pmc_self_cost_total", "counter", "Events in the calls, without profiled callees" },
	{ "pmc_irq_cost_total", "counter", "Events in interrupts during the calls" },
	{ "pmc_call_cost", "histogram", "Events in one call" },
	{ "pmc_cost_within_spread", "gauge", "1 if the mean is too small to tell from nothing" },
	{ "pmc_function_note", "gauge", "Always 1, with a doubt about the function as a label" },
	{ "pmc_profile_note", "gauge", "Always 1, with a remark on the profile as a label" },
	{ "pmc_profile_every", "gauge", "The profile measures one call in so many" },
};

char *with_label(const char *labels, const char *name, const char *value)
{
	char *escaped = xcalloc(2 * strlen(value) + 1, 1), *end = escaped, *longer;

	for (; *value; value++) {
		if (*value == '"' || *value == '\\')
			*end++ = '\\';
		*end++ = *value;
	}
	longer = xasprintf("%s%s%s=\"%s\"", labels ?: "", labels ? "," : "", name, escaped);
	free(escaped);
	return longer;
}

void expose(struct exposition *exposition, enum family family, const char *suffix,
	    const char *labels, const char *format, ...)
{
	typeof(*exposition->families) *own = &exposition->families[family];
	va_list args;

	if (!own->stream)
		own->stream = check_alloc(open_memstream(&own->text, &own->size));
	fprintf(own->stream, "%s%s{%s} ", families[family].name, suffix, labels);
	va_start(args, format);
	vfprintf(own->stream, format, args);
	va_end(args);
	fputc('\n', own->stream);
}

void print_exposition(FILE *out, const void *data)
{
	const struct exposition *exposition = data;

	for (size_t i = 0; i < NR_FAMILIES; i++) {
		FILE *stream = exposition->families[i].stream;

		if (!stream)
			continue;
		check_alloc(fflush(stream) || ferror(stream) ? NULL : stream);
		fprintf(out, "# HELP %s %s.\n# TYPE %s %s\n%s", families[i].name, families[i].help,
			families[i].name, families[i].type, exposition->families[i].text);
	}
}

void free_exposition(struct exposition *exposition)
{
	for (size_t i = 0; i < NR_FAMILIES; i++) {
		if (exposition->families[i].stream)
			fclose(exposition->families[i].stream);
		free(exposition->families[i].text);
	}
}
