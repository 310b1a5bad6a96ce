/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_SET_PROMETHEUS_H
#define PMCCTL_SET_PROMETHEUS_H

#include "cli/command.h"

/* The set or profile of the argument, or all that have a name. Returns an exit status. */
int show_for_prometheus(struct upmc_device *device, const struct options *options);

#endif
