#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Runs the KUnit suites, and passes on the results of their cases.
set -e

results=$(for suite in direct histogram; do
	insmod /work/${suite}_kunit.ko
	cat /sys/kernel/debug/kunit/kpmc_$suite/results
	rmmod ${suite}_kunit
done)

echo "TAP version 13"
echo "1..$(echo "$results" | awk -F '[.][.]' '/^    1[.][.]/ { cases += $2 } END { print cases }')"
echo "$results" | awk '/^    (not )?ok / { sub(/^ */, ""); sub(/[0-9]+/, ++n); print; next }
	{ print "# " $0 }'
[ "$(echo "$results" | grep -c '^ok [0-9]* kpmc_')" = 2 ]
