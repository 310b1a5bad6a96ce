/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef KPMC_COMMON_LEXER_H
#define KPMC_COMMON_LEXER_H

#include "port.h"

/* Set @next to the list and the rest to zero. */
struct kpmc_lexer {
	const char *next;
	const char *group_close;	/* the '}' ahead, while inside a group */
	const char *group_end;		/* past its modifiers */
	unsigned int group_flags;
	const char *error;		/* in words, after a failure */
};

/* One item of the list, without its spaces and modifiers. Not terminated. */
struct kpmc_token {
	const char *text;
	size_t len;
	unsigned int flags;		/* KPMC_EVENT_* */
};

/* Returns 1 with a token, 0 at the end, or -EINVAL. */
int kpmc_next_token(struct kpmc_lexer *lexer, struct kpmc_token *token);

/* How @flags are written after an event: "", ":u", ":k" or ":uk". */
const char *kpmc_modifier_suffix(unsigned int flags);

#endif
