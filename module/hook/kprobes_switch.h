/* SPDX-License-Identifier: GPL-2.0-only */
/* Noticing a 0 in debugfs's kprobes/enabled, which disarms every kprobe and marks none. */
#ifndef KPMC_HOOK_KPROBES_SWITCH_H
#define KPMC_HOOK_KPROBES_SWITCH_H

/* These two may sleep. The switch is watched from the first get until the last put. */
void kpmc_kprobes_switch_get(void);
void kpmc_kprobes_switch_put(void);

/* How often it has been seen going off. */
unsigned int kpmc_kprobes_times_off(void);

#endif
