#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# pmcctl stat against perf stat, in the same guest: arm64 under --icount.

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/lib.sh"

# agree COUNT EVENT ARGUMENT...
agree() {
	local truth="$1" event="$2" tool

	shift 2
	for tool in perf pmcctl; do
		exits 0 "$tool" stat -e "$event" "$@"
		equal "$truth" "$(count_of stderr "$event")"
	done
}

test_ticks_of_a_command() {
	agree 3333 r0 ./workload family 1111
	agree 3333 pmc_fixture:tick ./workload family 1111
}

test_ticks_on_all_cpus() {
	agree 777 r0 -a ./workload tick 777
}

test_user_instructions() {
	agree 2004 instructions:u ./spin
}

test_page_faults() {
	echo 0 >/proc/sys/kernel/randomize_va_space
	exits 0 perf stat -e page-faults:u ./spin
	agree "$(count_of stderr page-faults:u)" page-faults:u ./spin
}

# The kernel's share depends on where timer ticks and the scheduler fall.
test_all_instructions_within_one_percent() {
	local theirs ours

	exits 0 perf stat -e instructions dd if=/dev/zero of=/dev/null bs=4k count=20000
	theirs=$(count_of stderr instructions)
	exits 0 pmcctl stat -e instructions dd if=/dev/zero of=/dev/null bs=4k count=20000
	ours=$(count_of stderr instructions)
	[ $((ours * 100 > theirs * 99 && ours * 100 < theirs * 101)) = 1 ] ||
		fail "perf counted $theirs, and pmcctl $ours"
}

# perf prints the encoding of a name even if it cannot count it.
test_names_mean_what_they_do_to_perf() {
	local name theirs

	for name in cycles instructions cache-references cache-misses branches branch-misses \
		bus-cycles stalled-cycles-frontend idle-cycles-backend ref-cycles cpu-clock \
		task-clock faults cs migrations minor-faults major-faults alignment-faults \
		emulation-faults cgroup-switches L1-dcache-load-misses L1-icache-loads LLC-stores \
		dTLB-prefetch-misses iTLB-load-misses branch-loads node-store-misses r1a; do
		theirs=$(perf stat -vv -e $name true 2>&1 | awk '
			$1 == "type" && !n { type = $2 } $1 == "config" && !n { config = $2 }
			/^sys_perf_event_open/ { n++ } END { printf "%d %s", type, config ? config : 0 }')
		equal "$theirs" "$(./encode $name)"
	done
}

run_tests
