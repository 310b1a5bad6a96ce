// SPDX-License-Identifier: LGPL-2.1-or-later
#include "common/lexer.h"
#include "error.h"
#include "events/parse.h"
#include "system.h"
#include "thresholds.h"

/* By its label, or by any other spelling of it. */
static bool is_named(const struct kpmc_event *event, const char *name)
{
	struct upmc_events *list;
	struct kpmc_event other;

	if (upmc_same_word(event->label, name))
		return true;
	list = upmc_parse(name, UPMC_JOIN_TYPES);
	if (!list)
		return false;
	other = upmc_event_for_module(upmc_events_get(list, 0));
	upmc_events_free(list);
	return other.type == event->type && other.config == event->config &&
	       other.config1 == event->config1 && other.config2 == event->config2 &&
	       !strcmp(strchrnul(other.label, ':'), strchrnul(event->label, ':'));
}

static int parse_one(struct kpmc_text text, const struct kpmc_event *events, unsigned int nr,
		     uint64_t *above)
{
	const char *equals = memrchr(text.start, '=', text.len), *end = text.start + text.len;
	char name[KPMC_LABEL_SIZE];
	bool found = false;
	uint64_t value;

	if (!equals || upmc_parse_number(equals + 1, (size_t)(end - equals - 1), &value))
		return upmc_fail(EINVAL, "bad threshold '%.*s': write it as in cycles=5000",
				 (int)text.len, text.start);
	text = kpmc_trimmed(text.start, equals);
	snprintf(name, sizeof(name), "%.*s", (int)text.len, text.start);
	for (unsigned int i = 0; i < nr; i++) {
		if (is_named(&events[i], name)) {
			above[i] = value;
			found = true;
		}
	}
	return found ? 0 : upmc_fail(ENOENT, "the threshold's event '%s' is not counted: %s", name,
				     "add it to the events");
}

int upmc_parse_thresholds(const char *list, const struct kpmc_event *events, unsigned int nr,
			  uint64_t *above)
{
	struct kpmc_lexer lexer = { .next = list };
	struct kpmc_token token;
	int more, err = 0, nr_given = 0;

	for (unsigned int i = 0; i < nr; i++)
		above[i] = UINT64_MAX;
	for (; !err && (more = kpmc_next_token(&lexer, &token)) > 0; nr_given++)
		err = parse_one(token.text, events, nr, above);
	if (!err && (more < 0 || !nr_given))
		err = upmc_fail(EINVAL, "bad thresholds '%.*s': write them as in cycles=5000",
				UPMC_QUOTE_MAX, list);
	return err;
}
