/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_COUNTER_READ_H
#define UPMC_COUNTER_READ_H

#include <stdint.h>

/* Stands for the calling thread. Unlike its id or address, no later thread gets it. */
uint64_t upmc_thread_token(void);

#endif
