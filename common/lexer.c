// SPDX-License-Identifier: LGPL-2.1-or-later
/* Splits "cycles:u, {r8,cpu/a=1,b=2/}:k," into events and their flags. */
#include "lexer.h"

static int fail(struct kpmc_lexer *lexer, const char *error)
{
	lexer->error = error;
	return -EINVAL;
}

static const char *skip_space(const char *text)
{
	while (kpmc_is_space(*text))
		text++;
	return text;
}

static const char *trim_space(const char *start, const char *end)
{
	while (end > start && kpmc_is_space(end[-1]))
		end--;
	return end;
}

/* Commas between a pair of slashes belong to the item. */
static const char *item_end(const char *text)
{
	bool in_terms = false;

	for (; *text && *text != '{' && *text != '}'; text++) {
		if (*text == '/')
			in_terms = !in_terms;
		else if (*text == ',' && !in_terms)
			break;
	}
	return text;
}

/* Returns 0 unless the text holds modifiers and nothing else. */
static unsigned int modifiers(const char *text, const char *end)
{
	unsigned int flags = 0;

	for (; text < end; text++) {
		if (kpmc_lower(*text) == 'u')
			flags |= KPMC_EVENT_USER;
		else if (kpmc_lower(*text) == 'k')
			flags |= KPMC_EVENT_KERNEL;
		else if (!kpmc_is_space(*text))
			return 0;
	}
	return flags;
}

static int open_group(struct kpmc_lexer *lexer)
{
	const char *close = strpbrk(lexer->next + 1, "{}");
	const char *suffix;

	if (!close)
		return fail(lexer, "'{' has no '}'");
	if (*close == '{' || lexer->group_close)
		return fail(lexer, "groups cannot nest");

	suffix = skip_space(close + 1);
	lexer->group_close = close;
	lexer->group_end = item_end(suffix);
	lexer->group_flags = *suffix == ':' ? modifiers(suffix + 1, lexer->group_end) : 0;
	if (suffix != lexer->group_end && !lexer->group_flags)
		return fail(lexer, "only ':u' or ':k' can follow a group");
	lexer->group_flags |= KPMC_EVENT_PINNED;
	lexer->next++;
	return 0;
}

static void split_item(const char *start, const char *end, struct kpmc_token *token)
{
	const char *suffix = end;

	while (suffix > start && suffix[-1] != ':' && suffix[-1] != '/')
		suffix--;
	token->flags = suffix > start ? modifiers(suffix, end) : 0;
	if (token->flags)
		end = suffix[-1] == ':' ? suffix - 1 : suffix;
	token->text = start;
	token->len = (size_t)(trim_space(start, end) - start);
}

int kpmc_next_token(struct kpmc_lexer *lexer, struct kpmc_token *token)
{
	const char *end;

	for (;;) {
		lexer->next = skip_space(lexer->next);
		if (lexer->next == lexer->group_close) {
			lexer->next = lexer->group_end;
			lexer->group_close = NULL;
			lexer->group_flags = 0;
		} else if (*lexer->next == ',') {
			lexer->next++;
		} else if (*lexer->next != '{') {
			break;
		} else if (open_group(lexer)) {
			return -EINVAL;
		}
	}
	if (!*lexer->next)
		return 0;

	end = item_end(lexer->next);
	if (*end == '{')
		return fail(lexer, "a comma is missing before '{'");
	if (*end == '}' && end != lexer->group_close)
		return fail(lexer, "'}' has no '{'");
	split_item(lexer->next, end, token);
	if (!token->len)
		return fail(lexer, "a modifier has no event before it");
	token->flags |= lexer->group_flags;
	lexer->next = end;
	return 1;
}

const char *kpmc_modifier_suffix(unsigned int flags)
{
	if (flags & KPMC_EVENT_USER)
		return flags & KPMC_EVENT_KERNEL ? ":uk" : ":u";
	return flags & KPMC_EVENT_KERNEL ? ":k" : "";
}
