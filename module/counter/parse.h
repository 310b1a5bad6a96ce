/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COUNTER_PARSE_H
#define KPMC_COUNTER_PARSE_H

#include "common/lexer.h"

/* Returns 0, -ENOENT for an unknown name, or -EINVAL for a modifier other than u and k. */
int kpmc_parse_event(const struct kpmc_token *token, struct kpmc_event *event);

/* How the modes in @flags are written after an event: "", ":u", ":k" or ":uk". */
const char *kpmc_mode_suffix(unsigned int flags);

#endif
