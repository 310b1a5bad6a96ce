/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* This folder is compiled into both the module and the tools. */
#ifndef KPMC_COMMON_PORT_H
#define KPMC_COMMON_PORT_H

#ifdef __KERNEL__
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <uapi/linux/kpmc.h>
#include <uapi/linux/perf_event.h>
#else
#include <errno.h>
#include <linux/kpmc.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#endif

/* ASCII only: the C library's versions follow the locale. */
static inline char kpmc_lower(char c)
{
	return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline bool kpmc_is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

#endif
