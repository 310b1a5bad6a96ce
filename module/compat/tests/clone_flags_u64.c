// SPDX-License-Identifier: GPL-2.0-only
/* The flags of task_newtask went from unsigned long to u64. */
#include <linux/sched.h>
#include <trace/events/task.h>

static_assert(__same_type(check_trace_callback_type_task_newtask,
			  void (void (*)(void *, struct task_struct *, u64))));
