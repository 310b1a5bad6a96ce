#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# BPF programs read sets through kpmc's kfuncs. The truth is the fixture's ticks.

# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib.sh"

TICK=pmc_fixture:tick
ENOENT=-2 ENODEV=-19 EINVAL=-22

# reads EXPECTED ARGUMENT...: of bpf_read. Only the first reading of each line is compared.
reads() {
	local expected="$1"

	shift
	exits 0 ./bpf_read "$@"
	equal "$expected" "$(cut -d' ' -f1 "$OUT/stdout" | xargs)"
}

test_every_source_of_ticks() {
	local event

	for event in $(tick_events); do
		exits 0 pmcctl start ticks -e cs -e "$event"
		reads '0 70 75' tp_btf ticks 1 './workload tick 70 0 && ./workload tick 900 1' \
			'./workload tick 5 0'
		exits 0 pmcctl stop ticks
	done
}

test_every_type_of_tracing_program() {
	local type total=0

	exits 0 pmcctl start types -e $TICK
	for type in tracepoint fentry kprobe; do
		reads "$total $((total + 11))" $type types 0 './workload tick 11 0'
		total=$((total + 11))
	done
	exits 0 pmcctl stop types
}

test_other_types_are_refused() {
	! ./bpf_read filter default 0 2>"$OUT/stderr" || fail "a socket filter was loaded"
	says stderr 'bpf_kpmc_read is not allowed'
}

test_what_cannot_be_read_is_an_error() {
	exits 0 pmcctl start elsewhere -e $TICK -C 1
	reads $ENODEV tp_btf elsewhere 0
	reads $EINVAL tp_btf elsewhere 1
	reads $ENOENT tp_btf elsewher 0
	# This is the index of a set in the table, but no handle.
	reads $ENOENT tp_btf =1 0
	exits 0 pmcctl stop elsewhere
}

# The new set takes the old one's name, and its entry in the table.
test_a_handle_dies_with_its_set() {
	exits 0 pmcctl start brief -e $TICK
	reads "0 3 $ENOENT $ENOENT" tp_btf brief 0 './workload tick 3 0' 'pmcctl stop brief >&2' \
		"pmcctl start brief -e $TICK >&2"
	reads 0 tp_btf brief 0
	exits 0 pmcctl stop brief
}

test_a_program_pins_the_module() {
	local users=/sys/module/kpmc/refcnt

	exits 0 ./bpf_read tp_btf none 0 "[ \$(cat $users) -gt $(cat $users) ]"
}

test_sample_splits_by_task() {
	cp workload "$OUT/other"
	exits 0 pmcctl start split -e $TICK
	exits 0 ./by_task split sh -c "./workload family 100 && $OUT/other tick 7 1"
	equal '7 other 300 workload' "$(sort -n "$OUT/stdout" | xargs)"
	never_says stderr 'not measured'
	exits 0 pmcctl stop split
	exits 1 ./by_task split true
	says stderr "no set 'split' was counting"
}

# A tracepoint's counter is back only once a work item has run.
test_sample_outlives_hotplug() {
	local online=/sys/devices/system/cpu/cpu1/online

	exits 0 pmcctl start plugged -e $TICK
	exits 0 ./by_task plugged sh -c "./workload tick 20 1 && echo 0 >$online && echo 1 >$online &&
		while pmcctl show plugged --per-cpu | grep -q offline; do :; done &&
		taskset -c 1 true && ./workload tick 300 1"
	equal '320 workload' "$(xargs <"$OUT/stdout")"
	exits 0 pmcctl stop plugged
}

# Every CPU reads at each of its switches while the set is closed under it.
test_sample_follows_a_set_that_comes_and_goes() {
	exits 0 ./by_task flicker sh -ec "for round in 1 2 3 4 5 6; do
		pmcctl start flicker -e $TICK; taskset -c 1 true; ./workload tick 10 1
		taskset -c 1 true; pmcctl stop flicker; done >/dev/null 2>&1"
	equal '60 workload' "$(xargs <"$OUT/stdout")"
	says stderr 'time slices were not measured'
}

run_tests
