// SPDX-License-Identifier: GPL-2.0-only
/* __schedule() got a tracepoint at each end. */
#include <trace/events/sched.h>

static_assert(__same_type(trace_sched_entry_tp, void (bool)));
static_assert(__same_type(trace_sched_exit_tp, void (bool)));
