/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KPMC_COMPAT_CPUID_H
#define KPMC_COMPAT_CPUID_H

#include <linux/processor.h>

#include "compat/features.h"

#ifdef KPMC_HAVE_CPUID_API
#include <asm/cpuid/api.h>
#endif

#endif
