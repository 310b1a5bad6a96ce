/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The keys that split a target's calls into rows. The table only grows, takes
 * no lock, and is only read once a key is known or the table is full.
 */
#ifndef KPMC_PROFILE_STATE_KEYS_H
#define KPMC_PROFILE_STATE_KEYS_H

#include <linux/atomic.h>

#include "profile/hook.h"

struct pid_namespace;

#define KPMC_KEY_WORDS 4

struct kpmc_key {
	u32 target;
	bool in_interrupt;
	bool complete;
	u64 number;
	union {
		char text[KPMC_KEY_WORDS * sizeof(u64)];
		u64 words[KPMC_KEY_WORDS];
	};
};

struct kpmc_keys {
	enum kpmc_by by;
	unsigned int max;
	unsigned int bits;
	u32 *slots;			/* an index plus one */
	struct kpmc_key *keys;
	struct pid_namespace *pid_ns;
	atomic_t nr_taken;
};

size_t kpmc_keys_size(unsigned int max);
/* Destroy it after a failure too. */
int kpmc_keys_init(struct kpmc_keys *keys, enum kpmc_by by, unsigned int max);
void kpmc_keys_destroy(struct kpmc_keys *keys);

/*
 * The index of the current call's key, or -1 if there is no room. @key is room to
 * work in. Needs interrupts off.
 */
int kpmc_key_find(struct kpmc_keys *keys, struct kpmc_key *key, u32 target, enum kpmc_level level,
		  struct kpmc_caller caller);

/* These are for readers, in task context. */
unsigned int kpmc_nr_keys(const struct kpmc_keys *keys);
u32 kpmc_key_target(const struct kpmc_keys *keys, unsigned int index);
void kpmc_key_describe(const struct kpmc_keys *keys, unsigned int index, char *text, size_t size);

#endif
