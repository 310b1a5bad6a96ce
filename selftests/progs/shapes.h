/* SPDX-License-Identifier: GPL-2.0-only */
/* Functions in assembly, with the instructions that each runs on both architectures. */
#ifndef SELFTESTS_SHAPES_H
#define SELFTESTS_SHAPES_H

void spin(void);			/* 2,000 */
void only_returns(void);		/* 1 */
void tail_calls(void);			/* 1, and spin() */
void drain(long rounds);		/* 2 a round from its first instruction, and 1 */
void framed(void);			/* 8, and those four with 20 rounds: 4,051 */
void jumps_through(void (*to)(void));	/* 2, and @to */
void ping(long rounds);			/* 2 a round, with pong(), and 1 */
int by_table(long which);		/* 5, 6 and 5; the last two end in its cold part */
unsigned int has_data(void);		/* which looks like a return */
void signs_return(void);		/* on arm64: 5, and spin() */

/* Each makes a tail call to getpid() on its own condition, or returns 0. Ends in NULL. */
extern int (*const conditionals[])(long a, long b);

#endif
