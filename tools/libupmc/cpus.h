/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_CPUS_H
#define UPMC_CPUS_H

#include <stdint.h>

/* Sets the bits of a list such as "0-3,6" in @bitmap, which has @nr_cpus. */
int upmc_parse_cpus(const char *list, uint8_t *bitmap, unsigned int nr_cpus);

#endif
