/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_SYMBOLS_HOOKS_H
#define PMCCTL_SYMBOLS_HOOKS_H

#include "cli/options.h"
#include "targets.h"

/* Exists if kpmc was built with trampolines, and says whether they are allowed. */
#define TRAMPOLINES_PARAMETER	"/sys/module/kpmc/parameters/trampolines"
#define BTF_DIRECTORY		"/sys/kernel/btf/"

bool module_has_trampolines(void);
bool can_read_btf(void);

/*
 * Asks for a trampoline on each kernel function whose arguments are known. With
 * HOOK_TRAMPOLINE, any other is dropped or refused. Complains, and returns an
 * exit status.
 */
int choose_hooks(struct targets *targets, enum hook hook);

#endif
