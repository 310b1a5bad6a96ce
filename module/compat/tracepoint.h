/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COMPAT_TRACEPOINT_H
#define KPMC_COMPAT_TRACEPOINT_H

#include <linux/tracepoint.h>

#include "compat/features.h"

/* Makes the tracepoint "@name_tp", which is no trace event and has one unused argument. */
#ifdef KPMC_HAVE_BARE_TRACEPOINT_SUFFIX
#define KPMC_BARE_TRACEPOINT(name)					\
	DECLARE_TRACE(name, TP_PROTO(int unused), TP_ARGS(unused))	\
	DEFINE_TRACE(name##_tp, TP_PROTO(int unused), TP_ARGS(unused))
#else
#define KPMC_BARE_TRACEPOINT(name)					\
	DECLARE_TRACE(name##_tp, TP_PROTO(int unused), TP_ARGS(unused))	\
	DEFINE_TRACE(name##_tp, TP_PROTO(int unused), TP_ARGS(unused))
#endif

/* Whether a probe may leave out the tracepoint's arguments. The option was renamed. */
#if !defined(CONFIG_CFI) && !defined(CONFIG_CFI_CLANG)
#define KPMC_HAVE_UNTYPED_PROBES
#endif

#endif
