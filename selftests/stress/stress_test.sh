#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# Everything at once, for PMC_SECONDS. It leaves CPUs offline, so it ends its guest.

# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib.sh"

exec 3>&1

test_no_figure_is_wrong() {
	exits 0 ./stress "${PMC_SECONDS:-15}"
	sed 's/^/# /' "$OUT/stdout" >&3
}

run_tests
