// SPDX-License-Identifier: GPL-2.0-only
#include "called.h"

static UNTOUCHED void namesake(void)
{
	asm volatile("");
}

void call_namesake_twice(void)
{
	namesake();
	namesake();
}
