/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_COUNTER_READ_H
#define UPMC_COUNTER_READ_H

#include "counter.h"

/*
 * Has the calling thread read an item through @page, if the kernel allows that. The
 * permission and the register's width stay as they are for an event's life.
 */
bool upmc_use_page(struct upmc_slot *slot, const struct perf_event_mmap_page *page);

#endif
