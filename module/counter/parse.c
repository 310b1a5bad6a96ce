// SPDX-License-Identifier: GPL-2.0-only
/* The events that modules can name. libupmc knows many more, and passes numbers. */
#include "common/names.h"
#include "parse.h"

static bool add_modes(struct kpmc_text modifiers, u32 *flags)
{
	for (size_t i = 0; i < modifiers.len; i++) {
		char c = kpmc_lower(modifiers.start[i]);

		if (c == 'u')
			*flags |= KPMC_EVENT_USER;
		else if (c == 'k')
			*flags |= KPMC_EVENT_KERNEL;
		else if (!kpmc_is_space(c))
			return false;
	}
	return true;
}

const char *kpmc_mode_suffix(unsigned int flags)
{
	if (flags & KPMC_EVENT_USER)
		return flags & KPMC_EVENT_KERNEL ? ":uk" : ":u";
	return flags & KPMC_EVENT_KERNEL ? ":k" : "";
}

int kpmc_parse_event(const struct kpmc_token *token, struct kpmc_event *event)
{
	const char *start = token->text.start, *end = start + token->text.len;
	const char *colon = memchr(start, ':', token->text.len);
	int err = kpmc_resolve_name(kpmc_trimmed(start, colon ?: end), event);

	if (err)
		return err;
	if (colon && (colon + 1 == end || !add_modes(kpmc_trimmed(colon + 1, end), &event->flags)))
		return -EINVAL;
	if (!add_modes(token->group_modifiers, &event->flags))
		return -EINVAL;
	if (token->group)
		event->flags |= KPMC_EVENT_PINNED;
	strlcat(event->label, kpmc_mode_suffix(event->flags), sizeof(event->label));
	return 0;
}
