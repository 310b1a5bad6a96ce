/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_CLIENT_TRACERS_H
#define UPMC_CLIENT_TRACERS_H

#include <stdbool.h>

/* Whether ftrace or kprobes list another tool's probe. False if those lists cannot be read. */
bool upmc_kernel_is_traced(void);

#endif
