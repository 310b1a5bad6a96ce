// SPDX-License-Identifier: GPL-2.0-only
#include "called.h"

LOOP_FUNCTION(loop_in_library);

static void chosen(void)
{
	loop_in_library();
}

static UNTOUCHED void (*choose(void))(void)
{
	return chosen;
}

void chosen_in_library(void) __attribute__((ifunc("choose")));
