// SPDX-License-Identifier: GPL-2.0-only
/* cpuid_eax() moved here, and <linux/processor.h> no longer brings it. */
#include <asm/cpuid/api.h>
