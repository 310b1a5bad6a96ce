#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# What needs repeatable counts, and so --icount. Only QEMU's cycle counter overflows on time,
# so the default set must not hold it.

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/lib.sh"

# save NAME LOOPS: a function of twice so many instructions.
save() {
	exits 0 pmcctl func fxc_spin -e instructions --format json -o "$OUT/$1" -- \
		sh -c "$(play spin 50 "$2")"
}

test_diff_finds_one_percent_and_nothing_between_twins() {
	save old 1000
	save twin 1000
	save new 1010
	exits 0 pmcctl diff "$OUT/old" "$OUT/twin" --fail-above instructions=0%
	says stdout '^fxc_spin +instructions +200[0-4] +200[0-4] +0 +0.00%$'
	never_says stderr .
	exits 1 pmcctl diff "$OUT/old" "$OUT/new" --fail-above instructions=0.5%
	says stdout '^fxc_spin +instructions +200[0-4] +202[0-4] +\+20 +\+1.00% REGRESSION$'
	exits 0 pmcctl diff "$OUT/old" "$OUT/new" --fail-above instructions=1%
	exits 0 pmcctl diff "$OUT/new" "$OUT/old" --fail-above instructions=0%
}

test_a_split_of_three_to_one() {
	local how

	for how in '-e cycles -c 100003' '-e cpu-clock -F 9973'; do
		# shellcheck disable=SC2086 # several words
		exits 0 pmcctl sample $how ./workload split 25000
		equal 1 "$(awk '$3 == "heavy" { heavy = $2 } $3 == "light" { light = $2 }
			END { print (light > 200 && heavy > 2.85 * light && heavy < 3.15 * light) }' \
			"$OUT/stdout")"
	done
}

run_tests
