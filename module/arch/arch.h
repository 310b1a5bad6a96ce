/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Read-only access to the CPU's own PMU. Each architecture provides:
 *
 * bool kpmc_arch_is_core(const struct perf_event *event)
 *	Whether the event's driver is the one that the functions below know.
 *
 * bool kpmc_arch_needs_sleep(const struct perf_event *event)
 *	Whether the event is unsafe to read in atomic context by any means.
 *
 * u64 kpmc_arch_mask(const struct perf_event *event)
 *	The bits of a core event's register that count; 0 if one register does
 *	not hold its value.
 *
 * bool kpmc_arch_is_cycles_or_instructions(u64 config)
 *	Whether a raw code is one of theirs.
 *
 * int kpmc_arch_register(const struct perf_event *event)
 *	For an event on this CPU: the register that the driver has loaded and
 *	started for it, or a negative number.
 *
 * u64 kpmc_arch_read(int reg)
 *
 * bool kpmc_arch_may_be_reloading(void)
 *	Whether we may have interrupted the driver's overflow handler.
 *
 * The last three need interrupts off.
 */
#ifndef KPMC_ARCH_H
#define KPMC_ARCH_H

#include <linux/perf_event.h>
#include <linux/string.h>

#if defined(CONFIG_ARM64)
#include "arm64.h"
#elif defined(CONFIG_X86_64)
#include "x86.h"
#else
#error "kpmc supports arm64 and x86-64"
#endif

#endif
