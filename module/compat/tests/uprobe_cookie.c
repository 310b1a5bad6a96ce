// SPDX-License-Identifier: GPL-2.0-only
/* Handlers got a word that is carried from the entry to the return. */
#include <linux/uprobes.h>

static_assert(__same_type(((struct uprobe_consumer *)NULL)->handler,
			  int (*)(struct uprobe_consumer *, struct pt_regs *, __u64 *)));
