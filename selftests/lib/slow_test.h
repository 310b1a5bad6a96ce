/* SPDX-License-Identifier: GPL-2.0-only */
/* The harness gives a test 30 s, which an emulated debug kernel can take for a few profiles. */
#ifndef SELFTESTS_SLOW_TEST_H
#define SELFTESTS_SLOW_TEST_H

#include "kselftest_harness.h"

/* Only a fixture's tests can have a limit of their own. */
FIXTURE(slow) {
};

FIXTURE_SETUP(slow)
{
}

FIXTURE_TEARDOWN(slow)
{
}

#define SLOW_TEST(name) TEST_F_TIMEOUT(slow, name, 1200)

#endif
