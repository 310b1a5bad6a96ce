// SPDX-License-Identifier: LGPL-2.1-or-later
#include <endian.h>
#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/events.h"
#include "common/names.h"
#include "cpus.h"
#include "error.h"
#include "item.h"
#include "perf.h"
#include "system.h"
#include "terms.h"
#include "util/near.h"

struct term {
	char key[UPMC_ITEM_SIZE];
	char *value;		/* or NULL */
};

/* Moves @terms past it. Returns false at the end. */
static bool next_term(const char **terms, struct term *term)
{
	const char *c = *terms + strspn(*terms, ", ");
	bool quoted = false;
	size_t len = 0;

	for (; *c && (quoted || *c != ',') && len < sizeof(term->key) - 1; c++) {
		quoted ^= *c == '\'';
		term->key[len++] = *c;
	}
	term->key[len] = '\0';
	term->value = strchr(term->key, '=');
	if (term->value)
		*term->value++ = '\0';
	*terms = c;
	return len;
}

static uint64_t *whole_field(struct upmc_event *event, const char *key)
{
	if (upmc_same_word(key, "config"))
		return &event->config;
	if (upmc_same_word(key, "config1"))
		return &event->config1;
	if (upmc_same_word(key, "config2"))
		return &event->config2;
	if (upmc_same_word(key, "period"))
		return &event->period;
	return upmc_same_word(key, "freq") ? &event->frequency : NULL;
}

/* @bits is as in "0-7,32-35". Returns 0 for a bad one. */
static uint64_t mask_of(const char *bits)
{
	uint64_t mask = 0;

	return upmc_parse_cpus(bits, (uint8_t *)&mask, 64) ? 0 : le64toh(mask);
}

/* @format is as in "config:0-7,32-35". */
static int place_value(struct upmc_event *event, const char *key, char *format, uint64_t value)
{
	char *bits = strchrnul(format, ':');
	uint64_t mask = mask_of(*bits ? bits + 1 : bits), rest = value, placed = 0, *field;

	*bits = '\0';
	field = whole_field(event, format);
	if (!field || !mask)
		return upmc_fail(EOPNOTSUPP, "the term '%s' goes into %s, which pmc cannot set",
				 key, format);
	for (uint64_t left = mask; left; left &= left - 1, rest >>= 1)
		if (rest & 1)
			placed |= left & -left;
	if (rest)
		return upmc_fail(ERANGE, "%#" PRIx64 " is too large for '%s', which has %d bits",
				 value, key, __builtin_popcountll(mask));
	*field = (*field & ~mask) | placed;
	return 0;
}

static int unknown_term(const struct upmc_pmu *pmu, const char *key)
{
	static const char *const common[] = { "config", "name", "period", "freq" };
	struct upmc_near near = { .wanted = key };

	upmc_pmu_walk(pmu, "format", upmc_near_visit, &near);
	upmc_pmu_walk(pmu, "events", upmc_near_visit, &near);
	if (pmu && pmu->is_core)
		upmc_walk_generic_events(upmc_near_visit, &near);
	for (size_t i = 0; i < sizeof(common) / sizeof(*common); i++)
		upmc_near_offer(&near, common[i]);
	return upmc_fail(ENOENT, "unknown term '%.*s'%s%s: %s", UPMC_QUOTE_MAX, key,
			 pmu ? " for " : "", pmu ? pmu->name : "",
			 upmc_near_question(&near, pmu && pmu->dir ?
					    "see its format and events in /sys" UPMC_PMU_DIR :
					    "use config, config1, config2, name, period or freq"));
}

static int set_number(struct upmc_event *event, const struct upmc_pmu *pmu, struct term *term)
{
	uint64_t *field = whole_field(event, term->key), value = 1;
	char format[256];

	if (!field && !upmc_pmu_read(pmu, "format", term->key, format, sizeof(format)))
		return unknown_term(pmu, term->key);
	if (term->value ? upmc_parse_number(term->value, strlen(term->value), &value) : !!field)
		return upmc_fail(EINVAL, "bad term '%s%s%.*s': %s", term->key,
				 term->value ? "=" : "", UPMC_QUOTE_MAX,
				 term->value ? term->value : "",
				 "give it a number of up to 64 bits, as in 17 or 0x11");
	if (!field)
		return place_value(event, term->key, format, value);
	*field = value;
	return 0;
}

static int set_name(struct upmc_entry *draft, const char *value)
{
	size_t len = value ? strlen(value) : 0;

	if (len > 2 && *value == '\'' && value[len - 1] == '\'') {
		value++;
		len -= 2;
	}
	if (!len || memchr(value, '\'', len))
		return upmc_fail(EINVAL, "bad name: write name=word, or name='with,commas'");
	return upmc_set_name_field(draft->name, "%.*s", (int)len, value);
}

static bool gives(const char *terms, const char *key)
{
	struct term term;

	while (next_term(&terms, &term))
		if (upmc_same_word(term.key, key))
			return true;
	return false;
}

static int read_scale(struct upmc_entry *draft, const struct upmc_pmu *pmu, const char *name)
{
	locale_t plain;
	char text[128];

	if (upmc_read_text(draft->unit, sizeof(draft->unit), "%s/events/%s.unit", pmu->dir, name))
		draft->unit[0] = '\0';
	if (upmc_read_text(text, sizeof(text), "%s/events/%s.scale", pmu->dir, name))
		return 0;
	plain = newlocale(LC_ALL_MASK, "C", NULL);
	if (!plain)
		return upmc_no_memory();
	draft->event.scale = strtod_l(text, NULL, plain);
	freelocale(plain);
	/* Times a count, it must stay a number that can be printed and saved. */
	if (!(draft->event.scale > 0 && draft->event.scale <= 0x1p64))
		return upmc_fail(EINVAL, "%s gives '%s' the bad scale '%s'", pmu->name, name, text);
	return 0;
}

int upmc_apply_alias(struct upmc_entry *draft, const struct upmc_pmu *pmu, char *name,
		     const char *terms)
{
	char definition[UPMC_ITEM_SIZE];
	const char *rest = definition;
	struct term term;
	int err = 0;

	if (!upmc_pmu_read(pmu, "events", name, definition, sizeof(definition)))
		return -ENOENT;
	while (!err && next_term(&rest, &term)) {
		if (!term.value || *term.value != '?')
			err = set_number(&draft->event, pmu, &term);
		else if (!gives(terms, term.key))
			err = upmc_fail(EINVAL, "'%s' needs a value: write %s/%s,%s=N/", name,
					pmu->name, name, term.key);
	}
	/* The event is there, so this is the driver's fault. */
	if (err == -ENOENT)
		return upmc_fail(EINVAL, "%s defines '%s' as '%s', but lacks the term '%s'",
				 pmu->name, name, definition, term.key);
	return err ? err : read_scale(draft, pmu, name);
}

/* arm64's PMUs take a type in a generic event's config only from Linux 6.5 on. */
static bool takes_typed_generics(const struct upmc_pmu *pmu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = (uint64_t)pmu->type << PERF_PMU_TYPE_SHIFT | PERF_COUNT_HW_CPU_CYCLES,
		.disabled = 1,
		.exclude_kernel = 1,
		.exclude_guest = 1,
	};
	int fd = upmc_perf_open(&attr, 0, -1, -1);

	if (fd >= 0)
		close(fd);
	return fd != -ENOENT;
}

/* What PMUv3 calls the event that the kernel would choose; or "". */
static const char *architectural_name(const struct kpmc_event *generic)
{
	static const char *const names[PERF_COUNT_HW_MAX] = {
		[PERF_COUNT_HW_CPU_CYCLES] = "cpu_cycles",
		[PERF_COUNT_HW_INSTRUCTIONS] = "inst_retired",
		[PERF_COUNT_HW_CACHE_REFERENCES] = "l1d_cache",
		[PERF_COUNT_HW_CACHE_MISSES] = "l1d_cache_refill",
		[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = "br_retired",
		[PERF_COUNT_HW_BRANCH_MISSES] = "br_mis_pred",
		[PERF_COUNT_HW_BUS_CYCLES] = "bus_cycles",
		[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = "stall_frontend",
		[PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = "stall_backend",
	};
	bool listed = generic->type == PERF_TYPE_HARDWARE && generic->config < PERF_COUNT_HW_MAX;

	return listed && names[generic->config] ? names[generic->config] : "";
}

int upmc_apply_generic(struct upmc_entry *draft, const struct upmc_pmus *pmus,
		       const struct upmc_pmu *pmu, const struct kpmc_event *generic)
{
	char name[32], definition[UPMC_ITEM_SIZE];

	draft->event.type = pmu->type;
	snprintf(name, sizeof(name), "%s", architectural_name(generic));
	if (pmus->nr_cores > 1 && upmc_pmu_read(pmu, "events", name, definition,
						sizeof(definition)) && !takes_typed_generics(pmu))
		return upmc_apply_alias(draft, pmu, name, "");

	draft->event.config = generic->config;
	if (generic->type == PERF_TYPE_RAW)
		return 0;
	draft->event.type = generic->type;
	if (pmus->nr_cores > 1)
		draft->event.config |= (uint64_t)pmu->type << PERF_PMU_TYPE_SHIFT;
	return 0;
}

/* The event that a term names, as "cycles" or "event=cycles" does; or NULL. */
static char *event_named_by(struct term *term, const struct upmc_pmu *pmu)
{
	char format[256];

	if (term->value)
		return upmc_same_word(term->key, "event") && kpmc_lower(*term->value) >= 'a' ?
		       term->value : NULL;
	if (whole_field(&(struct upmc_event){}, term->key) || upmc_same_word(term->key, "name") ||
	    upmc_pmu_read(pmu, "format", term->key, format, sizeof(format)))
		return NULL;
	return term->key;
}

static int apply_event(struct upmc_entry *draft, const struct upmc_pmus *pmus,
		       const struct upmc_pmu *pmu, char *name, const char *terms)
{
	struct kpmc_text text = { .start = name, .len = strlen(name) };
	int err = upmc_apply_alias(draft, pmu, name, terms);
	struct kpmc_event generic;

	if (err != -ENOENT)
		return err;
	if (!pmu || kpmc_resolve_name(text, &generic))
		return unknown_term(pmu, name);
	if (pmu->is_core && kpmc_is_cpu_event(&generic))
		return upmc_apply_generic(draft, pmus, pmu, &generic);
	if (generic.type != PERF_TYPE_RAW && generic.type != pmu->type)
		return unknown_term(pmu, name);
	draft->event.config = generic.config;
	return 0;
}

int upmc_apply_terms(struct upmc_entry *draft, const struct upmc_pmus *pmus,
		     const struct upmc_pmu *pmu, const char *terms)
{
	int err = 0, nr_named = 0;
	struct term term;

	for (const char *rest = terms; !err && next_term(&rest, &term);) {
		char *name = event_named_by(&term, pmu);

		if (name)
			err = apply_event(draft, pmus, pmu, name, terms);
		if (!err && name && nr_named++)
			err = upmc_fail(EINVAL, "'%.*s' names two events: give each its slashes",
					UPMC_QUOTE_MAX, terms);
	}
	for (const char *rest = terms; !err && next_term(&rest, &term);) {
		if (upmc_same_word(term.key, "name"))
			err = set_name(draft, term.value);
		else if (!event_named_by(&term, pmu))
			err = set_number(&draft->event, pmu, &term);
	}
	if (!err && draft->event.period && draft->event.frequency)
		err = upmc_fail(EINVAL, "an event has a period or a frequency, and not both");
	return err;
}
