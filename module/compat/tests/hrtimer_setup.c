// SPDX-License-Identifier: GPL-2.0-only
/* It replaced hrtimer_init(). */
#include <linux/hrtimer.h>

static_assert(!__same_type(hrtimer_setup, int));
