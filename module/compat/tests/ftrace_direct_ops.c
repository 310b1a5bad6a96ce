// SPDX-License-Identifier: GPL-2.0-only
/* The functions that take an ftrace_ops lost the suffix "_multi". */
#include <linux/ftrace.h>

static_assert(__same_type(unregister_ftrace_direct,
			  int (struct ftrace_ops *, unsigned long, bool)));
