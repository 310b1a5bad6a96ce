// SPDX-License-Identifier: GPL-2.0-only
/* Sets and profiles as Prometheus metrics. A figure that is not known has no line. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "lib/text.h"
#include "model/figures.h"
#include "prometheus.h"

/* The bounds are 2^n - 1, the same on every machine. The module's buckets end here. */
#define HIGHEST_POWER 40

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

/* @suffix is for the parts of a histogram. */
static PRINTF_LIKE(5, 6)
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

static void expose_seconds(struct exposition *exposition, enum family family, const char *labels,
			   uint64_t ns)
{
	expose(exposition, family, "", labels, "%" PRIu64 ".%09" PRIu64, ns / 1000000000,
	       ns % 1000000000);
}

static void expose_note(struct exposition *exposition, enum family family, const char *labels,
			const char *name, bool applies)
{
	char *with_note = with_label(labels, "note", name);

	if (applies)
		expose(exposition, family, "", with_note, "1");
	free(with_note);
}

static void expose_reading(struct exposition *exposition, const char *labels,
			   const struct upmc_reading *reading)
{
	char *with_state = with_label(labels, "state", upmc_state_name(reading->state));

	if (reading->flags & UPMC_READING_COUNTED)
		expose(exposition, SET_EVENTS, "", labels, "%" PRIu64, reading->count);
	expose_seconds(exposition, SET_ENABLED, labels, reading->enabled_ns);
	expose_seconds(exposition, SET_RUNNING, labels, reading->running_ns);
	expose(exposition, SET_STATE, "", with_state, "1");
	expose_note(exposition, SET_NOTE, labels, "gap", reading->flags & UPMC_READING_GAP);
	expose_note(exposition, SET_NOTE, labels, "partial", reading->flags & UPMC_READING_PARTIAL);
	free(with_state);
}

/* Two lines with the same labels would spoil the whole file. */
static bool is_repeat(const struct upmc_set *set, unsigned int index)
{
	for (unsigned int i = 0; i < index; i++)
		if (!strcmp(upmc_set_event_name(set, i), upmc_set_event_name(set, index)))
			return true;
	return false;
}

int expose_set(struct exposition *exposition, struct upmc_set *set, bool per_cpu)
{
	int cpu = per_cpu ? upmc_set_next_cpu(set, -1) : UPMC_CPU_TOTAL, nr;

	do {
		struct upmc_reading readings[UPMC_MAX_EVENTS];
		char *own = cpu < 0 ? xasprintf("set=\"%s\"", upmc_set_name(set)) :
				      xasprintf("set=\"%s\",cpu=\"%d\"", upmc_set_name(set), cpu);

		nr = upmc_set_read(set, cpu, readings, UPMC_MAX_EVENTS, sizeof(*readings));
		for (unsigned int i = 0; (int)i < nr; i++) {
			char *labels = with_label(own, "event", upmc_set_event_name(set, i));

			if (!is_repeat(set, i))
				expose_reading(exposition, labels, &readings[i]);
			free(labels);
		}
		free(own);
	} while (nr >= 0 && cpu >= 0 && (cpu = upmc_set_next_cpu(set, cpu)) >= 0);
	return nr < 0 ? nr : 0;
}

static void expose_histogram(struct exposition *exposition, const char *labels,
			     const struct row *row, const struct cost *cost)
{
	uint64_t calls = 0, all = 0;
	size_t next = 0;

	for (size_t i = 0; i < cost->nr_buckets; i++)
		all += cost->buckets[i].calls;
	if (has_wrapped(row, all))
		return;
	for (int power = 0; power <= HIGHEST_POWER + 1; power++) {
		uint64_t bound = power > HIGHEST_POWER ? UINT64_MAX : (1ULL << power) - 1;
		char *le = power > HIGHEST_POWER ? xasprintf("%s,le=\"+Inf\"", labels) :
						   xasprintf("%s,le=\"%" PRIu64 "\"",
							     labels, bound);

		for (; next < cost->nr_buckets && cost->buckets[next].high <= bound; next++)
			calls += cost->buckets[next].calls;
		expose(exposition, COST_OF_A_CALL, "_bucket", le, "%" PRIu64, calls);
		free(le);
	}
	expose(exposition, COST_OF_A_CALL, "_sum", labels, "%llu", cost->sums.sum);
	expose(exposition, COST_OF_A_CALL, "_count", labels, "%" PRIu64, calls);
}

static void expose_row(struct exposition *exposition, const char *own,
		       const struct results *results, const struct function *function,
		       const struct row *row)
{
	expose(exposition, CALLS, "", own, "%llu", row->calls.calls);
	expose(exposition, CALLS_IN_FLIGHT, "", own, "%llu", row->calls.in_flight);
	expose(exposition, CALLS_MISSED, "", own, "%llu", row->calls.missed);
	expose(exposition, CALLS_DISCARDED, "", own, "%" PRIu64, discarded(&row->calls));
	expose(exposition, CALLS_DISTURBED, "", own, "%llu", row->calls.disturbed);
	expose(exposition, CALLS_PASSED_OVER, "", own, "%llu", row->calls.passed_over);
	if (function->kind == KPMC_TARGET_USER)
		expose(exposition, CALLS_ENDED_AT_JUMP, "", own, "%llu", row->calls.ended_at_jump);
	if (function->kind == KPMC_TARGET_SPAN)
		expose(exposition, STRAY_ENDS, "", own, "%llu", row->calls.stray_ends);
	for (unsigned int i = 0; i < results->nr_events; i++) {
		const struct cost *cost = &row->costs[i];
		char *labels = with_label(own, "event", results->events[i]);

		if (figure_of(row, i, FIGURE_TOTAL).known) {
			expose(exposition, COST_TOTAL, "", labels, "%llu", cost->sums.total);
			expose(exposition, COST_SELF, "", labels, "%llu", cost->sums.self);
			expose(exposition, COST_IRQ, "", labels, "%llu", cost->sums.irq);
			expose_histogram(exposition, labels, row, cost);
			expose(exposition, COST_WITHIN_SPREAD, "", labels, "%d",
			       is_within_spread(function, row, i));
		}
		free(labels);
	}
}

static void expose_function(struct exposition *exposition, const char *profile,
			    const struct results *results, const struct function *function)
{
	char *own = with_label(profile, "function", function->label);

	for_each_note(function_notes, note)
		expose_note(exposition, FUNCTION_NOTE, own, note->name,
			    function->notes & note->bit);
	/* With --by, only the keyed rows are exposed, so that the lines can be summed. */
	if (results->about.by == KPMC_BY_NOTHING)
		expose_row(exposition, own, results, function, &function->all);
	for (size_t i = 0; i < function->nr_keyed; i++) {
		char *labels = with_label(own, "key", function->keyed[i].key);

		expose_row(exposition, labels, results, function, &function->keyed[i]);
		free(labels);
	}
	free(own);
}

int expose_profile(struct exposition *exposition, struct upmc_profile *profile)
{
	char *labels = with_label(NULL, "profile", upmc_profile_name(profile));
	struct results results;
	int err = read_results(&results, profile);

	if (!err) {
		expose(exposition, PROFILE_EVERY, "", labels, "%u", results.about.every);
		for_each_note(profile_notes, note)
			expose_note(exposition, PROFILE_NOTE, labels, note->name,
				    results.about.notes & note->bit);
		expose_note(exposition, PROFILE_NOTE, labels, "keys_are_full",
			    results.keys_are_full);
		for_each_function(&results, function)
			expose_function(exposition, labels, &results, function);
	}
	free_results(&results);
	free(labels);
	return err;
}
