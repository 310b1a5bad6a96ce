/* SPDX-License-Identifier: GPL-2.0-only */
/* Holding kernel.ftrace_enabled at 1, and hooking the scheduler through ftrace. */
#ifndef KPMC_PROFILE_CALL_FTRACE_PIN_H
#define KPMC_PROFILE_CALL_FTRACE_PIN_H

#include <linux/errno.h>

struct kpmc_profile;

#ifdef CONFIG_DYNAMIC_FTRACE
/* Fails with -EOPNOTSUPP if it is off already. */
int kpmc_keep_ftrace_on(void);
/* Once for each success of that, after the hook has left ftrace. */
void kpmc_let_ftrace_off(void);
/* The handlers may run until kpmc_listeners_wait() has returned. */
int kpmc_keeper_listen(struct kpmc_profile *profile);
void kpmc_keeper_unlisten(struct kpmc_profile *profile);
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

static inline int kpmc_keeper_listen(struct kpmc_profile *profile)
{
	return 0;
}

static inline void kpmc_keeper_unlisten(struct kpmc_profile *profile)
{
}

static inline void kpmc_keeper_exit(void)
{
}
#endif

#endif
