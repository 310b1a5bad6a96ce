/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COMPAT_TRACEPOINT_H
#define KPMC_COMPAT_TRACEPOINT_H

#include <linux/tracepoint.h>

#include "compat/features.h"
#include "config.h"

/* Declares the tracepoint "@name_tp", which is no trace event. */
#ifdef KPMC_HAVE_BARE_TRACEPOINT_SUFFIX
#define KPMC_DECLARE_TRACE(name, proto, args) DECLARE_TRACE(name, PARAMS(proto), PARAMS(args))
#else
#define KPMC_DECLARE_TRACE(name, proto, args) DECLARE_TRACE(name##_tp, PARAMS(proto), PARAMS(args))
#endif

/* As task_newtask passes them. CFI tells these two apart. */
#ifdef KPMC_HAVE_CLONE_FLAGS_U64
#define kpmc_clone_flags_t u64
#else
#define kpmc_clone_flags_t unsigned long
#endif

#endif
