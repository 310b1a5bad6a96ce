/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_CPUS_H
#define UPMC_CPUS_H

#include <stdbool.h>
#include <stdint.h>

/* Room for any list of CPUs that sysfs gives. */
#define UPMC_CPU_LIST_SIZE 4096
/* The most that Linux can be built for. */
#define UPMC_MAX_CPUS 8192

/* Sets the bits of a list such as "0-3,6" in @bitmap, which has @nr_cpus. */
int upmc_parse_cpus(const char *list, uint8_t *bitmap, unsigned int nr_cpus);

/* The lowest CPU of @list above @cpu, or -1. Start with -1. */
int upmc_next_cpu(const char *list, int cpu);
bool upmc_has_cpu(const char *list, int cpu);

#define upmc_for_each_cpu(cpu, list) \
	for (int (cpu) = upmc_next_cpu(list, -1); (cpu) >= 0; (cpu) = upmc_next_cpu(list, cpu))

#endif
