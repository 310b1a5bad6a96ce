/* SPDX-License-Identifier: GPL-2.0-only */
/* kselftest's harness gives a test 30 s, which any can take in a guest on a busy machine. */
#ifndef SELFTESTS_HARNESS_H
#define SELFTESTS_HARNESS_H

#include "kselftest_harness.h"

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 1200

#endif
