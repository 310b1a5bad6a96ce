/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef KPMC_COMMON_LEXER_H
#define KPMC_COMMON_LEXER_H

#include "port.h"

/* Part of a list. Not terminated. */
struct kpmc_text {
	const char *start;
	size_t len;
};

/* Set @next to the list and the rest to zero. */
struct kpmc_lexer {
	const char *next;
	const char *group_close;	/* the '}' ahead, while inside a group */
	struct kpmc_text group_modifiers;
	unsigned int nr_groups;
	const char *error;		/* in words, after a failure */
};

/* One item of the list. */
struct kpmc_token {
	struct kpmc_text text;		/* with its modifiers, but no spaces around it */
	unsigned int group;		/* counted from 1; or 0 */
	struct kpmc_text group_modifiers;	/* what follows "}:" */
};

/* Returns 1 with a token, 0 at the end, or -EINVAL. */
int kpmc_next_token(struct kpmc_lexer *lexer, struct kpmc_token *token);

/* The text from @start to @end, without the spaces around it. */
struct kpmc_text kpmc_trimmed(const char *start, const char *end);

#endif
