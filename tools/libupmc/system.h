/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_SYSTEM_H
#define UPMC_SYSTEM_H

#include <stddef.h>
#include <stdint.h>

#define UPMC_PMU_DIR "/sys/bus/event_source/devices"

/* Decimal, or hexadecimal after "0x". Returns 0 or -EINVAL, and sets no message. */
int upmc_parse_number(const char *text, size_t len, uint64_t *value);

/* Reads the number in the file at a path made like printf's. Sets no message. */
__attribute__((format(printf, 2, 3)))
int upmc_read_number(uint64_t *value, const char *format, ...);

/*
 * Finds the entry of @dir called @name, in that letter case or else in any,
 * and writes its own spelling back to @name. Sets no message.
 */
int upmc_find_entry(const char *dir, char *name);

/* tracefs's "events" directory, or NULL with a message. */
const char *upmc_tracepoint_dir(void);

#endif
