/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Calibration stubs: user functions of known length that the module probes and the library then
 * calls, so that the module can measure what a uprobe adds to a call.
 */
#ifndef UPMC_CALIBRATION_H
#define UPMC_CALIBRATION_H

#include <linux/kpmc_profile.h>

/* Tells the module where the stubs are. The caller closes @arg->specimen_fd. */
int upmc_open_stubs(struct kpmc_ioc_profile_open *arg);
void upmc_call_stubs(void);

#pragma GCC visibility push(hidden)

void upmc_stub_outer(void (*function)(void));
void upmc_stub_unprobed(void);
void upmc_stub_stepped(void);
void upmc_stub_emulated(void);
/* The instructions in those stubs that get a breakpoint. */
extern const char upmc_stub_return[], upmc_stub_step[], upmc_stub_jump[];

#pragma GCC visibility pop

#endif
