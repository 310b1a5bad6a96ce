/* SPDX-License-Identifier: GPL-2.0-only */
/* pmcctl --complete, for the shell's completion. */
#ifndef PMCCTL_COMPLETE_COMPLETE_H
#define PMCCTL_COMPLETE_COMPLETE_H

#include "cli/command.h"

/*
 * @words follow "pmcctl", and words[@last] is being typed. Prints "files"; or "command N"
 * if words[N] starts another program's line; or "words", and then one on each line.
 */
int complete(const struct command *const *commands, char *const *words, int last);

#endif
