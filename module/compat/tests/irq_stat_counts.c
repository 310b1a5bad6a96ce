// SPDX-License-Identifier: GPL-2.0-only
/* x86's counts of interrupts became one array. */
#include <linux/hardirq.h>

static_assert(sizeof_field(irq_cpustat_t, counts));
