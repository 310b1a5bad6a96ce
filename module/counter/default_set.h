/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COUNTER_DEFAULT_SET_H
#define KPMC_COUNTER_DEFAULT_SET_H

#include <linux/types.h>

struct kpmc_set;

int kpmc_default_set_init(void);
/* Call this after every other set is closed, since those may point to this one. */
void kpmc_default_set_exit(void);

/* NULL if there is none. */
struct kpmc_set *kpmc_default_set(void);
bool kpmc_default_set_takes_counters(void);
/* Call this before any set is read for a user. If it is the default set, its hardware starts. */
void kpmc_default_set_wake(struct kpmc_set *set);

#endif
