/* SPDX-License-Identifier: GPL-2.0-only */
/* Functions of known cost: those of <linux/kpmc_self_test.h>, and their like in this program. */
#ifndef PMCCTL_DOCTOR_KNOWN_H
#define PMCCTL_DOCTOR_KNOWN_H

#include <linux/kpmc_self_test.h>
#include <stdbool.h>
#include <upmc_profile.h>

/* Their order among a profile's targets. */
enum role { EMPTY, ALONE, NESTED, CALLER, REFERENCE, INTERRUPTED, NR_ROLES };

struct known {
	struct upmc_device *device;
	bool in_kernel;
	bool faults;		/* a leaf takes page faults, in place of looping */
};

/* In assembly. */
void pmcctl_test_empty(void);
void pmcctl_test_loop_alone(void);
void pmcctl_test_loop_nested(void);
void pmcctl_test_loop_unprobed(void);

/* @flags are KPMC_TARGET_*. Returns NULL with the library's error. */
struct upmc_profile *profile_known(const struct known *known, const char *event,
				   unsigned int flags);
/* Returns 0, or the library's error. */
int call_known(const struct known *known, enum kpmc_scene scene, unsigned int times);

#endif
