// SPDX-License-Identifier: GPL-2.0-only
/* Compiles on every kernel, so that a broken probe is not taken for an old one. */
#include <linux/perf_event.h>

static_assert(sizeof_field(struct perf_event, count));
