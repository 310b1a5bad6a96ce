/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SELFTESTS_MUTATION_H
#define SELFTESTS_MUTATION_H

#include "requests.h"

/* With room behind it, for an array whose length or element has been made too large. */
struct stage *roomy_stage(void);

/*
 * Makes a random request through stage->fd, for an object that exists or once did,
 * with up to @most_changes random changes. Returns what it gave, and ends the test
 * if the headers do not list that.
 */
int random_request(struct stage *stage, unsigned int most_changes, const struct request **made);

#endif
