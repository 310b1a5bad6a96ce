#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Runs the KUnit suite, and passes on the results of its cases.
set -e

insmod /work/direct_kunit.ko
results=$(cat /sys/kernel/debug/kunit/kpmc_direct/results)
rmmod direct_kunit

echo "TAP version 13"
echo "$results" | sed -n 's/^    \(1\.\.\|ok \|not ok \)/\1/p; t; s/^ */# /p'
echo "$results" | grep -q '^ok 1 kpmc_direct$'
