// SPDX-License-Identifier: LGPL-2.1-or-later
#include <upmc.h>

#include "error.h"
#include "item.h"

#define MAX_PRECISE_IP 3

static const char letters[] = "ukhHGIDePpW";
static const unsigned int letter_flags[sizeof(letters)] = {
	UPMC_EVENT_USER, UPMC_EVENT_KERNEL, UPMC_EVENT_HYPERVISOR, UPMC_EVENT_HOST,
	UPMC_EVENT_GUEST, UPMC_EVENT_NO_IDLE, UPMC_EVENT_PINNED, UPMC_EVENT_EXCLUSIVE,
	UPMC_EVENT_MOST_PRECISE,
};

/* Letter case matters only where perf has both: h and H, p and P. */
static const char *find_letter(char c)
{
	const char *found = strchr(letters, c);

	for (const char *letter = letters; !found && *letter; letter++)
		if (kpmc_lower(*letter) == kpmc_lower(c))
			found = letter;
	return found;
}

static bool add_letter(struct upmc_modifiers *modifiers, char c)
{
	const char *letter = find_letter(c);

	if (!letter || (*letter == 'p' && modifiers->precise_ip == MAX_PRECISE_IP))
		return false;
	modifiers->flags |= letter_flags[letter - letters];
	modifiers->precise_ip += *letter == 'p';
	modifiers->weak |= *letter == 'W';
	if (*letter != 'W' && (*letter == 'p' || !strchr(modifiers->letters, *letter)))
		modifiers->letters[strlen(modifiers->letters)] = *letter;
	return true;
}

static bool add_letters(struct upmc_modifiers *modifiers, const char *text, size_t len)
{
	bool any = false;

	for (size_t i = 0; i < len; i++) {
		if (text[i] == ':' || kpmc_is_space(text[i]))
			continue;
		if (!add_letter(modifiers, text[i]))
			return false;
		any = true;
	}
	return any;
}

bool upmc_are_modifiers(const char *text)
{
	return add_letters(&(struct upmc_modifiers){}, text, strlen(text));
}

static int bad_modifier(const char *text, size_t len)
{
	return upmc_fail(EINVAL, "bad modifier in '%.*s': %s",
			 len < UPMC_QUOTE_MAX ? (int)len : UPMC_QUOTE_MAX, text,
			 "use u (user), k (kernel), or one of h H G I D e W p pp ppp P");
}

int upmc_take_modifiers(struct upmc_item *item, char *colon)
{
	if (!colon)
		return 0;
	if (!add_letters(&item->modifiers, colon, strlen(colon)))
		return bad_modifier(item->head, strlen(item->head));
	*colon = '\0';
	return 0;
}

struct upmc_modifiers upmc_all_modifiers(const struct upmc_item *item)
{
	struct upmc_modifiers all = item->modifiers;

	/* Precision that adds up to too much stays at the most. */
	for (const char *c = item->group_modifiers.letters; *c; c++)
		if (item->is_leader || item->group_modifiers.weak || !strchr("De", *c))
			add_letter(&all, *c);
	all.weak = item->group_modifiers.weak;
	return all;
}

/* Drops spare commas, and the spaces that stand next to punctuation. */
static void tidy(const char *start, const char *end, char *copy)
{
	struct kpmc_text text = kpmc_trimmed(start, end);
	bool quoted = false;
	size_t len = 0;

	for (size_t i = 0; i < text.len; i++) {
		char c = text.start[i];

		quoted ^= c == '\'';
		if (!quoted && kpmc_is_space(c) && (!len || strchr(":=,", copy[len - 1])))
			continue;
		while (!quoted && strchr(":=,", c) && len && kpmc_is_space(copy[len - 1]))
			len--;
		if (quoted || c != ',' || (len && copy[len - 1] != ','))
			copy[len++] = c;
	}
	copy[len && copy[len - 1] == ',' ? len - 1 : len] = '\0';
}

int upmc_split_item(const struct kpmc_token *token, struct upmc_item *item)
{
	const char *start = token->text.start, *end = start + token->text.len;
	const char *open = memchr(start, '/', token->text.len), *close;
	struct kpmc_text of_group = token->group_modifiers;

	*item = (struct upmc_item){ .has_terms = open };
	if (token->text.len >= UPMC_ITEM_SIZE)
		return upmc_fail(ENAMETOOLONG, "the event '%.*s...' is longer than %d characters",
				 UPMC_QUOTE_MAX, start, UPMC_ITEM_SIZE - 1);
	if (of_group.len && !add_letters(&item->group_modifiers, of_group.start, of_group.len))
		return bad_modifier(of_group.start, of_group.len);
	tidy(start, open ? open : end, item->head);
	if (!open)
		return 0;

	close = memchr(open + 1, '/', (size_t)(end - open - 1));
	if (!close || !*item->head)
		return upmc_fail(EINVAL, "bad event '%.*s': write PMU/term=value,.../, %s",
				 (int)token->text.len, start, "then any modifiers");
	tidy(open + 1, close, item->terms);
	if (close + 1 < end && !add_letters(&item->modifiers, close + 1, (size_t)(end - close - 1)))
		return bad_modifier(start, token->text.len);
	return 0;
}
