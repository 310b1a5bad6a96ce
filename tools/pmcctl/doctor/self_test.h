/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_DOCTOR_SELF_TEST_H
#define PMCCTL_DOCTOR_SELF_TEST_H

#include <upmc.h>

#include "cli/command.h"

/* Returns the exit status. */
int self_test(struct upmc_device *device, const struct args *args);

#endif
