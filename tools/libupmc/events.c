// SPDX-License-Identifier: LGPL-2.1-or-later
/* From names to numbers: the module's names, tracepoints, and PMU/config=N/. */
#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>
#include <upmc_profile.h>

#include "common/names.h"
#include "error.h"
#include "events.h"
#include "system.h"

static int unknown_event(const char *text)
{
	return upmc_fail(ENOENT, "unknown event '%s': 'pmcctl list' shows what this machine counts",
			 text);
}

static int set_label(struct kpmc_event *event, const char *name, const char *suffix)
{
	int len = snprintf(event->label, sizeof(event->label), "%s%s", name, suffix);

	if (len < 0 || len >= (int)sizeof(event->label))
		return upmc_fail(ENAMETOOLONG, "the event '%.*s...' is longer than %d characters",
				 UPMC_QUOTE_MAX, name, KPMC_LABEL_SIZE - 1);
	return 0;
}

/* @text is "subsystem:name", and comes back in tracefs's own letter case. */
static int resolve_tracepoint(char *text, struct kpmc_event *event)
{
	const char *events_dir = upmc_tracepoint_dir();
	char *colon = strchr(text, ':');
	char dir[PATH_MAX];
	uint64_t id = 0;
	int err;

	if (!events_dir)
		return -errno;
	*colon = '\0';
	err = upmc_find_entry(events_dir, text);
	snprintf(dir, sizeof(dir), "%s/%s", events_dir, text);
	*colon = ':';
	if (!err)
		err = upmc_find_entry(dir, colon + 1);
	if (!err)
		err = upmc_read_number(&id, "%s/%s/id", dir, colon + 1);
	if (err == -ENOENT || err == -ENOTDIR)
		return upmc_fail(ENOENT, "unknown tracepoint '%s': 'pmcctl list tracepoint' %s",
				 text, "shows them all");
	if (err)
		return upmc_fail(-err, "cannot look up the tracepoint '%s': %s", text,
				 strerror(-err));
	event->type = PERF_TYPE_TRACEPOINT;
	event->config = id;
	return set_label(event, text, kpmc_modifier_suffix(event->flags));
}

int upmc_find_tracepoint(const char *text, char *name, size_t size)
{
	struct kpmc_event event = {};

	if (!strchr(text, ':') || (size_t)snprintf(name, size, "%s", text) >= size)
		return upmc_fail(ENOENT, "unknown tracepoint '%.*s': write it as subsystem:name",
				 UPMC_QUOTE_MAX, text);
	return resolve_tracepoint(name, &event);
}

static int resolve_pmu(char *name, struct kpmc_event *event)
{
	uint64_t type;

	if (upmc_parse_number(name, strlen(name), &type) &&
	    (upmc_find_entry(UPMC_PMU_DIR, name) ||
	     upmc_read_number(&type, UPMC_PMU_DIR "/%s/type", name)))
		return upmc_fail(ENOENT, "unknown PMU '%s': they are listed in " UPMC_PMU_DIR,
				 name);
	if (type > INT_MAX)
		return upmc_fail(EINVAL, "'%s' is too large for a PMU's type", name);
	event->type = (__u32)type;
	return 0;
}

static int resolve_term(const char *term, size_t len, struct kpmc_event *event)
{
	const struct {
		const char *prefix;
		__u64 *field;
	} fields[] = {
		{ "config=", &event->config },
		{ "config1=", &event->config1 },
		{ "config2=", &event->config2 },
	};

	for (size_t i = 0; i < sizeof(fields) / sizeof(*fields); i++) {
		size_t skip = strlen(fields[i].prefix);
		uint64_t value;

		if (!strncmp(term, fields[i].prefix, skip) &&
		    !upmc_parse_number(term + skip, len - skip, &value)) {
			*fields[i].field = value;
			return 0;
		}
	}
	return upmc_fail(EINVAL, "bad term '%.*s': write config=N, config1=N or config2=N",
			 (int)len, term);
}

/* @text is "pmu/term,term/". */
static int resolve_pmu_event(char *text, struct kpmc_event *event)
{
	const char *suffix = kpmc_modifier_suffix(event->flags);
	char *terms = strchr(text, '/');
	const char *end = strchr(terms + 1, '/');
	int err;

	if (!end || end[1])
		return upmc_fail(EINVAL, "bad event '%s': write PMU/config=N/, then u or k if any",
				 text);
	for (char *c = terms; *c; c++)
		*c = kpmc_lower(*c);
	*terms = '\0';
	err = resolve_pmu(text, event);
	*terms = '/';

	for (const char *term = terms + 1; !err && term < end; term++) {
		size_t len = strcspn(term, ",/");

		if (len)
			err = resolve_term(term, len, event);
		term += len;
	}
	/* perf writes no colon after a slash. */
	return err ? err : set_label(event, text, *suffix ? suffix + 1 : "");
}

/* Drops the spaces that stand next to punctuation. */
static void copy_token(const struct kpmc_token *token, char *text)
{
	size_t len = 0;

	for (size_t i = 0; i < token->len; i++) {
		char c = token->text[i];

		if (kpmc_is_space(c) && len && strchr(":/=,", text[len - 1]))
			continue;
		while (strchr(":/=,", c) && len && kpmc_is_space(text[len - 1]))
			len--;
		text[len++] = c;
	}
	text[len] = '\0';
}

static int resolve(const struct kpmc_token *token, struct kpmc_event *event)
{
	char text[KPMC_LABEL_SIZE];

	if (!kpmc_resolve_name(token, event))
		return 0;
	if (token->len >= sizeof(text))
		return upmc_fail(ENAMETOOLONG, "the event '%.*s...' is longer than %d characters",
				 UPMC_QUOTE_MAX, token->text, KPMC_LABEL_SIZE - 1);
	copy_token(token, text);
	*event = (struct kpmc_event){ .flags = token->flags };

	if (strchr(text, '/'))
		return resolve_pmu_event(text, event);
	if (kpmc_has_bad_modifier(token))
		return upmc_fail(EINVAL, "bad modifier in '%s': use :u (user) or :k (kernel)",
				 text);
	if (strchr(text, ':'))
		return resolve_tracepoint(text, event);
	return unknown_event(text);
}

int upmc_parse_events(const char *list, struct kpmc_event *events)
{
	struct kpmc_lexer lexer = { .next = list ? list : "" };
	struct kpmc_token token;
	int nr_events = 0;
	int more;

	while ((more = kpmc_next_token(&lexer, &token)) > 0) {
		int err;

		if (nr_events == KPMC_MAX_EVENTS)
			return upmc_fail(E2BIG, "a set holds at most %d events: %s",
					 KPMC_MAX_EVENTS, "split the list");
		err = resolve(&token, &events[nr_events++]);
		if (err)
			return err;
	}
	if (more < 0)
		return upmc_fail(EINVAL, "bad event list '%.*s': %s", UPMC_QUOTE_MAX, list,
				 lexer.error);
	if (!nr_events)
		return upmc_fail(EINVAL, "the event list is empty: name one, such as cycles");
	return nr_events;
}

int upmc_walk_generic_events(upmc_event_fn fn, void *data)
{
	struct kpmc_event event;
	int stop = 0;

	for (unsigned int n = 0; !stop && kpmc_nth_named_event(n, &event); n++) {
		if (event.type == PERF_TYPE_SOFTWARE)
			stop = fn(event.label, "software", data);
		else
			stop = fn(event.label,
				  event.type == PERF_TYPE_HARDWARE ? "hardware" : "cache", data);
	}
	return stop;
}

static int is_subdirectory(const struct dirent *entry)
{
	return entry->d_type == DT_DIR && entry->d_name[0] != '.';
}

static void free_entries(struct dirent **entries, int nr)
{
	for (int i = 0; i < nr; i++)
		free(entries[i]);
	free(entries);
}

static int walk_subsystem(const char *events_dir, const char *subsystem, upmc_event_fn fn,
			  void *data)
{
	struct dirent **entries;
	char text[PATH_MAX];
	int nr, stop = 0;

	snprintf(text, sizeof(text), "%s/%s", events_dir, subsystem);
	nr = scandir(text, &entries, is_subdirectory, alphasort);
	/* Its module has just been unloaded. */
	if (nr < 0 && errno == ENOENT)
		return 0;
	if (nr < 0)
		return upmc_fail(errno, "cannot list %s: %m", text);
	for (int i = 0; !stop && i < nr; i++) {
		snprintf(text, sizeof(text), "%s:%s", subsystem, entries[i]->d_name);
		stop = fn(text, "tracepoint", data);
	}
	free_entries(entries, nr);
	return stop;
}

int upmc_walk_tracepoints(upmc_event_fn fn, void *data)
{
	const char *events_dir = upmc_tracepoint_dir();
	struct dirent **entries;
	int nr, stop = 0;

	if (!events_dir)
		return -errno;
	nr = scandir(events_dir, &entries, is_subdirectory, alphasort);
	if (nr < 0)
		return upmc_fail(errno, "cannot list %s: %m", events_dir);
	/* "ftrace" holds the tracer's own record formats, not tracepoints. */
	for (int i = 0; !stop && i < nr; i++)
		if (strcmp(entries[i]->d_name, "ftrace") != 0)
			stop = walk_subsystem(events_dir, entries[i]->d_name, fn, data);
	free_entries(entries, nr);
	return stop;
}
