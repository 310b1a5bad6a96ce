/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef KPMC_COMMON_NAMES_H
#define KPMC_COMMON_NAMES_H

#include "lexer.h"

/*
 * Fills @event from a generic, cache or raw name, in any letter case.
 * Returns 0 or -ENOENT.
 */
int kpmc_resolve_name(const struct kpmc_token *token, struct kpmc_event *event);

/* Whether @token is a known name followed by a modifier that we do not take. */
bool kpmc_has_bad_modifier(const struct kpmc_token *token);

/* The @n-th generic or cache event under its usual name; false past the last. */
bool kpmc_nth_named_event(unsigned int n, struct kpmc_event *event);

/* Whether a set can be called @name, which fits KPMC_NAME_SIZE. */
bool kpmc_is_set_name(const char *name);

/* An enum kpmc_state as debugfs and the tools print it. */
const char *kpmc_state_name(unsigned int state);

#endif
