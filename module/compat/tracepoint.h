/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COMPAT_TRACEPOINT_H
#define KPMC_COMPAT_TRACEPOINT_H

#include <linux/tracepoint.h>

#include "compat/features.h"

/* Declares the tracepoint "@name_tp", which is no trace event. */
#ifdef KPMC_HAVE_BARE_TRACEPOINT_SUFFIX
#define KPMC_DECLARE_TRACE(name, proto, args) DECLARE_TRACE(name, PARAMS(proto), PARAMS(args))
#else
#define KPMC_DECLARE_TRACE(name, proto, args) DECLARE_TRACE(name##_tp, PARAMS(proto), PARAMS(args))
#endif

/* Whether a probe may leave out the tracepoint's arguments. The option was renamed. */
#if !defined(CONFIG_CFI) && !defined(CONFIG_CFI_CLANG)
#define KPMC_HAVE_UNTYPED_PROBES
#endif

#endif
