/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a result was measured. */
#ifndef PMCCTL_MODEL_MACHINE_H
#define PMCCTL_MODEL_MACHINE_H

/* Printable; empty where a saved result does not say. */
struct machine {
	char kernel[128];
	char arch[128];
	char cpu[128];
};

const struct machine *this_machine(void);

#endif
