/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef KPMC_COMMON_NAMES_H
#define KPMC_COMMON_NAMES_H

#include "lexer.h"

/*
 * Fills @event from a generic, cache or raw name, in any letter case and without
 * modifiers. Returns 0 or -ENOENT.
 */
int kpmc_resolve_name(struct kpmc_text name, struct kpmc_event *event);

/* The names of the @n-th generic event, ending in NULL; or NULL past the last. */
const char *const *kpmc_nth_spellings(unsigned int n);

/* The @n-th generic or cache event under its usual name; false past the last. */
bool kpmc_nth_named_event(unsigned int n, struct kpmc_event *event);

/* Whether a set can be called @name, which fits KPMC_NAME_SIZE. */
bool kpmc_is_set_name(const char *name);

/* An enum kpmc_state as debugfs and the tools print it. */
const char *kpmc_state_name(unsigned int state);

#endif
