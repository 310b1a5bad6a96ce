/* SPDX-License-Identifier: GPL-2.0-only */
/* Holding kernel.ftrace_enabled at 1, for the hooks that go through ftrace. */
#ifndef KPMC_PROFILE_KEEPER_H
#define KPMC_PROFILE_KEEPER_H

#include <linux/errno.h>

#ifdef CONFIG_DYNAMIC_FTRACE
/* Fails with -EOPNOTSUPP if it is off already. */
int kpmc_keep_ftrace_on(void);
/* Once for each success of that, after the hook has left ftrace. */
void kpmc_let_ftrace_off(void);
/* After the last profile is closed. */
void kpmc_keeper_exit(void);
#else
static inline int kpmc_keep_ftrace_on(void)
{
	return -EOPNOTSUPP;
}

static inline void kpmc_let_ftrace_off(void)
{
}

static inline void kpmc_keeper_exit(void)
{
}
#endif

#endif
