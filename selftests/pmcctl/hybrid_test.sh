#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# Core types and uncore PMUs, as fixture/pmc_hybrid.c makes them. x86, with three or four CPUs.

# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib.sh"

WORK='./workload tick 1 0; ./workload tick 20 1; ./workload tick 300 2'

insmod /work/pmc_hybrid.ko
trap 'rmmod pmc_hybrid' EXIT

# counts: each line's value and name, from CSV on standard error.
counts() {
	sed -E 's/,[^,]*,([^,]*),[0-9]+,[0-9.]+,[^,]*,[^,]*$/ \1/' "$OUT/stderr" | xargs
}

test_a_command_is_counted_on_each_type() {
	exits 0 pmcctl stat -x, -e 'cycles,{r8,pmc_fixture:tick}' sh -c "$WORK"
	equal '301 fixture_even/cycles/ 20 fixture_odd/cycles/ 301 fixture_even/r8/ 20 fixture_odd/r8/ 321 pmc_fixture:tick' \
		"$(counts)"
	equal 5 "$(grep -c ',100.00,' "$OUT/stderr")"
	exits 0 taskset 2 pmcctl stat -e cycles,instructions ./workload tick 5
	says stderr '<not counted> +fixture_even/cycles/ +\(never on this core type\)$'
	says stderr '^ +5 +fixture_odd/instructions/ +# +1.00 insn per cycle$'
}

test_one_type_alone_is_not_scaled() {
	exits 0 pmcctl stat -e fixture_odd/cycles/,branches sh -c "$WORK"
	says stderr '^ +20 +fixture_odd/cycles/ +\(not scaled: counted [0-9.]+% of the time\)$'
	says stderr '^ +301 +fixture_even/branches/ +\(not scaled'
	says stderr '<not supported> +fixture_odd/branches/'
}

test_multiplexing_scales_the_types_alike() {
	exits 0 pmcctl stat -x, -e cycles sh -c \
		"./workload tick 10000 0; ./workload tick 30000 1; pmcctl start hog -e r8,r8,r8,r8; $WORK"
	equal '1 1' "$(awk -F, '{ made = NR == 1 ? 10000 : 30000 }
		{ print ($1 > made && $1 * $5 / 100 <= made && $1 * ($5 + 0.02) / 100 >= made) }' \
		"$OUT/stderr" | xargs)"
	exits 0 pmcctl stop hog
}

test_cpus_show_only_their_own_type() {
	exits 0 pmcctl stat -x, -A -C 0-2 -e cycles sh -c "$WORK"
	equal 'CPU0,1 fixture_even/cycles/ CPU2,300 fixture_even/cycles/ CPU1,20 fixture_odd/cycles/' \
		"$(counts)"
	exits 0 pmcctl stat -x, -C 1 -e '{cycles,instructions}' sh -c "$WORK"
	equal '20 fixture_odd/cycles/ 20 fixture_odd/instructions/' "$(counts)"

	exits 0 pmcctl start both -e cycles
	exits 0 pmcctl start even -e cycles -C 0,2
	sh -c "$WORK"
	exits 0 pmcctl stop both
	equal '301 20' "$(count_of stdout fixture_even/cycles/) $(count_of stdout fixture_odd/cycles/)"
	exits 0 pmcctl stop even
	never_says stdout fixture_odd
}

test_a_profile_joins_the_types() {
	exits 0 pmcctl func pmc_fixture:fx_tick -e cycles --format json -- sh -c "$WORK"
	equal '3 321' "$(json fx_tick calls events/cycles/total)"
}

test_the_library_adds_the_types_up() {
	exits 0 ./self_count 'cycles,{instructions,pmc_fixture:tick},fixture_odd/cycles/' \
		1000 0 20000 1 30 2
	equal '21030 21030 21030 20000' "$(xargs <"$OUT/stdout")"
	exits 0 ./self_count attr 1 0 20 1 300 2
	equal 321 "$(cat "$OUT/stdout")"
	exits 1 ./self_count branches
	says stderr "'fixture_odd/branches/' is not supported"
}

# Its PMUs never overflow, but each buffer needs an event of its CPU's type for these.
test_a_ring_follows_a_command_over_the_types() {
	exits 0 ../trace_command cycles sh -c 'taskset 1 /bin/true; taskset 2 /bin/true; exit 0'
	equal '0 1' "$(awk '$6 == "comm" && $7 == "true" { print $3 }' "$OUT/stdout" | xargs)"
}

test_uncore_instances_are_summed_over_their_masks() {
	local scope

	for scope in -a ''; do
		# shellcheck disable=SC2086 # or no word
		exits 0 pmcctl stat -x, $scope -e all_ticks,fixture/pairs/,uncore_fixture_0/event=1/ \
			sh -c "$WORK"
		equal '963 all_ticks 481.50 fixture/pairs/ 321 uncore_fixture_0/event=1/' "$(counts)"
	done
	says stderr '^481.50,Pairs,'
	exits 0 pmcctl stat -x, -a -A -e uncore_fixture_1/all_ticks/ ./workload tick 7
	equal 'CPU0,7 CPU2,7' "$(cut -d, -f1,2 "$OUT/stderr" | xargs)"
	exits 0 pmcctl stat -e all_ticks,cs true
	says stderr 'all_ticks +\(system wide\)$'
	exits 1 pmcctl stat -C 0 -e uncore_fixture_0/all_ticks/ true
	says stderr 'not supported on CPU 0: its PMU counts on CPU 1$'
	exits 0 ./self_count all_ticks 5 0 6 1
	equal 33 "$(cat "$OUT/stdout")"
}

test_list() {
	exits 0 pmcctl list
	says stdout '^cycles +hardware$'
	says stdout '^fixture_even/branches/ +hardware$'
	says stdout '^uncore_fixture_1/pairs/ +pmu$'
	never_says stdout 'odd/branches|\.scale'
	exits 0 pmcctl list --resolve instructions
	equal "fixture_odd/instructions/ type=0 config=$(printf '0x%x00000001' \
		"$(cat /sys/bus/event_source/devices/fixture_odd/type)")" \
		"$(sed -n 's/ cpus=1.*//p' "$OUT/stdout")"
	exits 0 pmcctl doctor
	says stdout '^ok +counters +4 free'
}

test_types_that_take_no_generic_events() {
	rmmod pmc_hybrid
	insmod /work/pmc_hybrid.ko typed_generics=0
	exits 0 pmcctl stat -x, -e instructions sh -c "$WORK"
	equal '301 fixture_even/instructions/ 20 fixture_odd/instructions/' "$(counts)"
}

run_tests
