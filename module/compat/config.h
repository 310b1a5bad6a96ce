/* SPDX-License-Identifier: GPL-2.0-only */
/* Options that have had more than one name. Assembly may include this. */
#ifndef KPMC_COMPAT_CONFIG_H
#define KPMC_COMPAT_CONFIG_H

#if defined(CONFIG_MITIGATION_CALL_DEPTH_TRACKING) || defined(CONFIG_CALL_DEPTH_TRACKING)
#define KPMC_HAVE_CALL_DEPTH_TRACKING
#endif

/* On arm64, ftrace then begins each function that it can trace in the same way. */
#define KPMC_HAS_PATCHABLE_ENTRIES \
	(IS_ENABLED(CONFIG_DYNAMIC_FTRACE_WITH_REGS) || IS_ENABLED(CONFIG_DYNAMIC_FTRACE_WITH_ARGS))

/* Whether a probe may leave out its tracepoint's arguments. */
#if !defined(CONFIG_CFI) && !defined(CONFIG_CFI_CLANG)
#define KPMC_HAVE_UNTYPED_PROBES
#endif

#endif
