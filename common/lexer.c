// SPDX-License-Identifier: LGPL-2.1-or-later
/* Splits "cycles:u, {r8,cpu/a=1,b=2/}:k," into items and their groups. */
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

struct kpmc_text kpmc_trimmed(const char *start, const char *end)
{
	while (start < end && kpmc_is_space(*start))
		start++;
	while (end > start && kpmc_is_space(end[-1]))
		end--;
	return (struct kpmc_text){ .start = start, .len = (size_t)(end - start) };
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

static int open_group(struct kpmc_lexer *lexer)
{
	const char *close = strpbrk(lexer->next + 1, "{}");
	const char *suffix, *end;

	if (!close)
		return fail(lexer, "'{' has no '}'");
	if (*close == '{' || lexer->group_close)
		return fail(lexer, "groups cannot nest");

	suffix = skip_space(close + 1);
	end = item_end(suffix);
	lexer->group_modifiers = kpmc_trimmed(*suffix == ':' ? suffix + 1 : end, end);
	if (suffix != end && !lexer->group_modifiers.len)
		return fail(lexer, "only modifiers, such as ':u', can follow a group");
	lexer->group_close = close;
	lexer->nr_groups++;
	lexer->next++;
	return 0;
}

int kpmc_next_token(struct kpmc_lexer *lexer, struct kpmc_token *token)
{
	const char *end;

	for (;;) {
		lexer->next = skip_space(lexer->next);
		if (lexer->group_close && lexer->next == lexer->group_close) {
			lexer->next = item_end(lexer->group_close + 1);
			lexer->group_close = NULL;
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
	if (*lexer->next == ':')
		return fail(lexer, "a modifier has no event before it");
	*token = (struct kpmc_token){ .text = kpmc_trimmed(lexer->next, end) };
	if (lexer->group_close) {
		token->group = lexer->nr_groups;
		token->group_modifiers = lexer->group_modifiers;
	}
	lexer->next = end;
	return 1;
}
