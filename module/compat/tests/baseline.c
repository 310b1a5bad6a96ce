// SPDX-License-Identifier: GPL-2.0-only
/* Compiles on every kernel that will do, so that a broken probe is not taken for an old one. */
#include <linux/perf_event.h>
#include <linux/version.h>

#if LINUX_VERSION_MAJOR * 100 + LINUX_VERSION_PATCHLEVEL < 601
#error "kpmc needs Linux 6.1 or later. pmcctl and libupmc alone: 'make tools'"
#endif

static_assert(sizeof_field(struct perf_event, count));
