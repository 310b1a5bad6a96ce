/* SPDX-License-Identifier: GPL-2.0-only */
/* The figure that perf derives from a count, and prints beside it. */
#ifndef PMCCTL_STAT_METRIC_H
#define PMCCTL_STAT_METRIC_H

#include "counts.h"
#include "model/stat_view.h"

struct metric metric_of(const struct counts *counts, unsigned int row, unsigned int place);

#endif
