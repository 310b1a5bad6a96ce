// SPDX-License-Identifier: GPL-2.0-only
/* An ftrace_ops that is asked to share a function is told which. */
#include <linux/ftrace.h>

static_assert(__same_type(ftrace_ops_func_t,
			  int (*)(struct ftrace_ops *, unsigned long, enum ftrace_ops_cmd)));
