// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * From a list to events. A name is looked for among the generic ones, the PMUs'
 * own, the tracepoints and the vendors', in that order.
 */
#include <stdlib.h>

#include "common/events.h"
#include "common/names.h"
#include "error.h"
#include "item.h"
#include "parse.h"
#include "system.h"
#include "terms.h"
#include "tracepoint.h"
#include "unknown.h"
#include "vendor.h"

/* What a resolver returns, with no message, for a name that is not of its kind. */
#define NOT_MINE 1

struct parser {
	struct upmc_events *events;
	struct upmc_pmus pmus;
	enum upmc_hybrid hybrid;
	unsigned int nr_items;

	/* The item at hand. */
	struct upmc_item item;
	unsigned int group;
	unsigned int first;	/* of its events */
	bool names_pmu;		/* its head is a PMU, not an event */
};

static const struct upmc_entry blank = { .event.scale = 1 };

static struct kpmc_text text_of(const char *start, const char *end)
{
	return kpmc_trimmed(start, end ? end : start + strlen(start));
}

/* "head/terms/modifiers" or "head:modifiers"; on @pmu, "pmu/head,terms/modifiers". */
static int format_name(const struct parser *parser, char *field, const struct upmc_pmu *pmu,
		       const char *head)
{
	const struct upmc_modifiers modifiers = upmc_all_modifiers(&parser->item);
	const char *letters = modifiers.letters;
	char terms[UPMC_ITEM_SIZE];

	memcpy(terms, parser->item.terms, sizeof(terms));
	upmc_to_lower(terms);
	if (parser->names_pmu || (!pmu && *terms))
		return upmc_set_name_field(field, "%s/%s/%s", pmu ? pmu->name : head, terms,
					   letters);
	if (pmu)
		return upmc_set_name_field(field, "%s/%s%s%s/%s", pmu->name, head,
					   *terms ? "," : "", terms, letters);
	return upmc_set_name_field(field, "%s%s%s", head, *letters ? ":" : "", letters);
}

static int name_draft(const struct parser *parser, struct upmc_entry *draft,
		      const struct upmc_pmu *pmu, const char *head)
{
	/* A "name=" term has set it. */
	if (*draft->name) {
		memcpy(draft->item_name, draft->name, sizeof(draft->name));
		return pmu ? upmc_set_name_field(draft->name, "%s/%s/", pmu->name,
						 draft->item_name) : 0;
	}
	return format_name(parser, draft->item_name, NULL, head) ?:
		       format_name(parser, draft->name, pmu, head);
}

static unsigned int kind_flags(const struct parser *parser, const struct upmc_event *event,
			       const struct upmc_pmu *pmu)
{
	const struct kpmc_event numbers = { .type = event->type, .config = event->config };

	if (pmu && pmu->is_core)
		return UPMC_EVENT_CORE | (parser->pmus.nr_cores > 1 ? UPMC_EVENT_ONE_TYPE : 0);
	if (pmu && pmu->cpus)
		return UPMC_EVENT_UNCORE;
	if (kpmc_is_cpu_event(&numbers))
		return UPMC_EVENT_CORE;
	return kpmc_is_clock(&numbers) ? UPMC_EVENT_CLOCK : 0;
}

/* Gives @draft the item's terms, modifiers and names, and adds it. @pmu may be NULL. */
static int add(struct parser *parser, struct upmc_entry *draft, const struct upmc_pmu *pmu,
	       const char *head)
{
	const struct upmc_modifiers modifiers = upmc_all_modifiers(&parser->item);
	struct upmc_event *event = &draft->event;
	int err = upmc_apply_terms(draft, &parser->pmus, pmu, parser->item.terms);

	if (err)
		return err;
	event->item = parser->nr_items;
	event->group = modifiers.weak ? 0 : parser->group;
	event->flags |= modifiers.flags | kind_flags(parser, event, pmu);
	event->precise_ip = modifiers.precise_ip ?: event->precise_ip;
	return name_draft(parser, draft, pmu, head) ?:
	       upmc_events_add(parser->events, draft,
			       pmu && (event->flags & (UPMC_EVENT_ONE_TYPE | UPMC_EVENT_UNCORE)) ?
			       pmu->cpus : NULL);
}

/* Names each event after its PMU only if the item became several. */
static void end_item(struct parser *parser)
{
	struct upmc_entry **entries = parser->events->entries + parser->first;
	unsigned int nr = parser->events->nr - parser->first, nr_types = 0;

	if (!nr)
		return;
	if (nr == 1)
		memcpy(entries[0]->name, entries[0]->item_name, sizeof(entries[0]->name));
	for (unsigned int i = 0; i < nr; i++)
		nr_types += !!(entries[i]->event.flags & UPMC_EVENT_ONE_TYPE);
	for (unsigned int i = 0; nr_types == nr && nr == parser->pmus.nr_cores && i < nr; i++)
		entries[i]->event.flags |= UPMC_EVENT_EACH_TYPE;
	parser->first = parser->events->nr;
	parser->nr_items++;
}

static int add_each_type(struct parser *parser, const struct upmc_entry *base,
			 const struct kpmc_event *generic, const char *head)
{
	int err = 0;

	upmc_for_each_pmu(&parser->pmus, pmu) {
		struct upmc_entry draft = *base;

		if (!err && pmu->is_core)
			err = upmc_apply_generic(&draft, &parser->pmus, pmu, generic) ?:
			      add(parser, &draft, pmu, head);
	}
	return err;
}

static int add_generic(struct parser *parser, const struct upmc_entry *base,
		       const struct kpmc_event *generic, const char *head)
{
	struct upmc_entry draft = *base;
	int err;

	draft.event.type = generic->type;
	draft.event.config = generic->config;
	if (!kpmc_is_cpu_event(generic))
		return add(parser, &draft, NULL, head);
	err = upmc_pmus_load(&parser->pmus);
	if (err)
		return err;
	/* On x86 the raw type is also that of the big cores' PMU, and means no other. */
	if (parser->pmus.nr_cores > 1 &&
	    (parser->hybrid == UPMC_SPLIT_TYPES || generic->type == PERF_TYPE_RAW))
		return add_each_type(parser, base, generic, head);
	return add(parser, &draft, upmc_only_core_pmu(&parser->pmus), head);
}

static int resolve_generic(struct parser *parser)
{
	char *head = parser->item.head, *colon = strchr(head, ':');
	struct kpmc_event generic;

	if (kpmc_resolve_name(text_of(head, colon), &generic))
		return NOT_MINE;
	return upmc_take_modifiers(&parser->item, colon) ?:
	       add_generic(parser, &blank, &generic, generic.label);
}

/* Of several PMUs, those that lack a term are left out. */
static int resolve_pmu(struct parser *parser)
{
	char *head = upmc_to_lower(parser->item.head);
	struct upmc_pmu bare = { .name = head };
	struct upmc_entry draft = blank;
	int err = NOT_MINE;
	uint64_t type;

	parser->names_pmu = true;
	if (!upmc_parse_number(head, strlen(head), &type)) {
		if (type > INT_MAX)
			return upmc_fail(EINVAL, "'%s' is too large for a PMU's type", head);
		bare.type = (uint32_t)type;
		draft.event.type = bare.type;
		return add(parser, &draft, upmc_pmu_by_type(&parser->pmus, bare.type) ?: &bare,
			   head);
	}
	upmc_for_each_pmu(&parser->pmus, pmu) {
		if (!upmc_pmu_matches(&parser->pmus, pmu, head))
			continue;
		draft = blank;
		draft.event.type = pmu->type;
		err = add(parser, &draft, pmu, head);
		if (err && err != -ENOENT)
			return err;
	}
	parser->names_pmu = false;
	return parser->events->nr > parser->first ? 0 : err;
}

/* An event of sysfs without its PMU stands for that of every PMU that has one. */
static int resolve_alias(struct parser *parser)
{
	char *head = parser->item.head, *colon = strchr(head, ':'), name[UPMC_ITEM_SIZE];
	struct upmc_item whole = parser->item;

	if (colon && !upmc_are_modifiers(colon))
		return NOT_MINE;
	upmc_take_modifiers(&parser->item, colon);
	upmc_for_each_pmu(&parser->pmus, pmu) {
		struct upmc_entry draft = blank;
		int err;

		memcpy(name, head, sizeof(name));
		draft.event.type = pmu->type;
		err = upmc_apply_alias(&draft, pmu, name, parser->item.terms);
		if (err == -ENOENT)
			continue;
		err = err ?: add(parser, &draft, pmu, name);
		if (err)
			return err;
	}
	if (parser->events->nr > parser->first)
		return 0;
	parser->item = whole;
	return NOT_MINE;
}

/* Each that a glob matches is an item of its own. */
static int add_tracepoint(const char *name, uint64_t id, void *data)
{
	struct parser *parser = data;
	struct upmc_entry draft = blank;
	int err;

	draft.event.type = PERF_TYPE_TRACEPOINT;
	draft.event.config = id;
	err = add(parser, &draft, NULL, name);
	end_item(parser);
	return err;
}

static int resolve_tracepoint(struct parser *parser)
{
	char *head = parser->item.head, *colon = strchr(head, ':');

	return upmc_take_modifiers(&parser->item, strchr(colon + 1, ':')) ?:
	       upmc_match_tracepoints(head, add_tracepoint, parser);
}

/*
 * In libpfm4's own spelling, as in "l2_lines_in:e", a letter may be a unit mask.
 * In perf's, with a dot, it is a modifier.
 */
static int encode_vendor(struct upmc_item *item, struct upmc_event *event)
{
	char *colon = strrchr(item->head, ':');
	bool may_be_ours = colon && upmc_are_modifiers(colon);

	if (!may_be_ours || !strchr(item->head, '.')) {
		int err = upmc_encode_vendor(item->head, event);

		if (!err || !may_be_ours)
			return err;
	}
	return upmc_take_modifiers(item, colon) ?: upmc_encode_vendor(item->head, event);
}

static int add_numbers(struct parser *parser, struct upmc_entry *draft, const char *head)
{
	const struct kpmc_event numbers = { .type = draft->event.type,
					    .config = draft->event.config };
	bool is_generic = kpmc_is_cpu_event(&numbers) && numbers.type != PERF_TYPE_RAW;
	uint32_t type = is_generic ? numbers.config >> PERF_PMU_TYPE_SHIFT : numbers.type;
	const struct upmc_pmu *pmu = upmc_pmu_by_type(&parser->pmus, type);

	if (is_generic ? !type : type == PERF_TYPE_RAW && !pmu)
		return add_generic(parser, draft, &numbers, head);
	return add(parser, draft, pmu, head);
}

/* The same name on the other core types that have it, where its code may differ. */
static int add_vendors_others(struct parser *parser, const struct upmc_entry *first,
			      const char *head)
{
	struct upmc_entry draft = blank;
	int err = 0;

	for (int next = 0; !err && upmc_encode_on_next_core(head, &next, &draft.event);) {
		if (draft.event.type != first->event.type &&
		    upmc_pmu_by_type(&parser->pmus, draft.event.type))
			err = add_numbers(parser, &draft, head);
		draft = blank;
	}
	return err;
}

static int resolve_vendor(struct parser *parser)
{
	struct upmc_item whole = parser->item;
	struct upmc_entry draft = blank;
	int err = encode_vendor(&parser->item, &draft.event);
	const struct upmc_pmu *pmu = upmc_pmu_by_type(&parser->pmus, draft.event.type);
	const char *head = upmc_to_lower(parser->item.head);

	if (err == -ENOENT)
		parser->item = whole;
	if (err)
		return err == -ENOENT ? NOT_MINE : err;
	/* Its code would count something else on another type. */
	if (draft.event.type == PERF_TYPE_RAW && parser->pmus.nr_cores > 1 && !pmu)
		return upmc_fail(EINVAL, "libpfm4 does not say which core type has '%s': %s", head,
				 "write it as PMU/event=N/");
	if (pmu && pmu->cpus && !pmu->is_core)
		draft.event.flags &= ~KPMC_EVENT_MODES;
	err = add_numbers(parser, &draft, head);
	if (!err && pmu && pmu->is_core && parser->pmus.nr_cores > 1 && !strstr(head, "::"))
		err = add_vendors_others(parser, &draft, head);
	return err;
}

static int resolve_name(struct parser *parser)
{
	char *head = parser->item.head, *colon = strchr(head, ':');
	bool has_subsystem = colon && colon[1] != ':';
	int err = upmc_pmus_load(&parser->pmus) ?: resolve_alias(parser);

	if (err != NOT_MINE)
		return err;
	if (has_subsystem && (upmc_is_glob(head) || upmc_has_subsystem(head)))
		return resolve_tracepoint(parser);
	err = resolve_vendor(parser);
	if (err != NOT_MINE)
		return err;

	if (has_subsystem && !upmc_are_modifiers(colon))
		return resolve_tracepoint(parser);
	if (has_subsystem)
		*colon = '\0';
	return parser->item.has_terms ? upmc_unknown_pmu(&parser->pmus, head) :
					upmc_unknown_event(&parser->pmus, head);
}

static int resolve(struct parser *parser, const struct kpmc_token *token)
{
	int err = upmc_split_item(token, &parser->item);

	if (err)
		return err;
	parser->item.is_leader = parser->group != token->group;
	parser->group = token->group;
	parser->names_pmu = false;
	err = NOT_MINE;
	if (parser->item.has_terms && !strchr(parser->item.head, ':'))
		err = upmc_pmus_load(&parser->pmus) ?: resolve_pmu(parser);
	if (err == NOT_MINE)
		err = resolve_generic(parser);
	if (err == NOT_MINE)
		err = resolve_name(parser);
	end_item(parser);
	return err;
}

static int parse_list(struct parser *parser, const char *list)
{
	struct kpmc_lexer lexer = { .next = list };
	struct kpmc_token token;
	int more;

	while ((more = kpmc_next_token(&lexer, &token)) > 0) {
		int err = resolve(parser, &token);

		if (err)
			return err;
	}
	if (more < 0)
		return upmc_fail(EINVAL, "bad event list '%.*s': %s", UPMC_QUOTE_MAX, list,
				 lexer.error);
	if (!parser->events->nr)
		return upmc_fail(EINVAL, "the event list is empty: name one, such as cycles");
	return 0;
}

static struct upmc_events *finish(struct parser *parser, int err)
{
	upmc_pmus_free(&parser->pmus);
	if (!err)
		return parser->events;
	upmc_events_free(parser->events);
	errno = -err;
	return NULL;
}

struct upmc_events *upmc_parse(const char *list, enum upmc_hybrid hybrid)
{
	struct parser parser = { .events = calloc(1, sizeof(*parser.events)), .hybrid = hybrid };
	int err = parser.events ? parse_list(&parser, list ? list : "") : upmc_no_memory();

	return finish(&parser, err);
}

struct upmc_events *upmc_events_parse(const char *list)
{
	return upmc_parse(list, UPMC_SPLIT_TYPES);
}

struct upmc_events *upmc_events_of_attrs(const struct perf_event_attr *attrs, unsigned int nr)
{
	struct parser parser = { .events = calloc(1, sizeof(*parser.events)), .group = 1 };
	int err = parser.events ? upmc_pmus_load(&parser.pmus) : upmc_no_memory();

	for (unsigned int i = 0; !err && i < nr; i++) {
		struct upmc_entry draft = blank;
		char name[64];

		draft.event.type = attrs[i].type;
		draft.event.config = attrs[i].config;
		snprintf(name, sizeof(name), "%u/config=0x%llx/", attrs[i].type, attrs[i].config);
		err = add_numbers(&parser, &draft, name);
		end_item(&parser);
	}
	return finish(&parser, err);
}
