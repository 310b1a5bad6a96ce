// SPDX-License-Identifier: GPL-2.0-only
/* Registering returns a handle, and the filter lost its context, in one release. */
#include <linux/uprobes.h>

static_assert(!__same_type(uprobe_unregister_nosync, int));
