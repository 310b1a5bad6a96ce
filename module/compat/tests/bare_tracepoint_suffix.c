// SPDX-License-Identifier: GPL-2.0-only
/* A tracepoint that is no trace event got "_tp" after its name. */
#include <linux/tracepoint.h>

DECLARE_TRACE(bare, TP_PROTO(int unused), TP_ARGS(unused));
static_assert(!__same_type(trace_bare_tp, int));
