#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# Linux's own driver on two core types. Needs --pmu hybrid, whose odd CPUs take two cycles an instruction.

# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib.sh"

# on CPU SCENE TIMES [ARGUMENT]
on() {
	local cpu="$1"

	shift
	echo "taskset -c $cpu sh -c '$(play "$@")'"
}

# near TRUTH SLACK VALUE
near() {
	[ $(($3 >= $1 - $2 && $3 <= $1 + $2)) = 1 ] || fail "$3 is not within $2 of $1"
}

test_raw_and_pmu_events_are_one_event_on_both_types() {
	local event cpu

	for event in r0 cpu/event=0/; do
		for cpu in 0 1; do
			exits 0 taskset -c $cpu pmcctl func fxc_work fxc_migrate -e $event --format csv \
				-- sh -c "$(on 0 work 3 10); $(on 1 work 4 10); $(play migrate 1)"
			says stdout "^fxc_work,.*,$event,7,0,0,0,[0-9],70,"
			says stdout "^fxc_migrate,.*,$event,1,0,0,0,1,$((2 * $(nproc) + 1)),"
			never_says stderr .
		done
	done
}

test_an_event_of_one_type_loses_the_calls_on_the_other_and_says_so() {
	local cpu

	for cpu in 0 1; do
		exits 0 taskset -c $cpu pmcctl func fxc_work -e cpu_atom/event=0/ --format csv -- \
			sh -c "$(on 0 work 3 10); $(on 1 work 4 10)"
		says stdout '^fxc_work,.*,cpu_atom/event=0/,4,0,0,3,[0-9],40,'
		says stderr ' 3 discarded: .*core type'
	done
}

# With the other type's overhead, these would be out by 100 to 1,500.
test_each_type_has_its_own_calibration() {
	local hook cpu

	for cpu in 0 1; do
		for hook in trampoline kretprobe; do
			exits 0 taskset -c $((1 - cpu)) pmcctl func fxc_spin -e cycles --hook $hook \
				--format json -- sh -c "$(on $cpu spin 20 1000)"
			near $((2000 << cpu)) $((4 << cpu)) "$(json fxc_spin events/cycles/min)"
		done
		exits 0 taskset -c $((1 - cpu)) pmcctl func ./called:loop_in_program -e cycles:uk \
			--format json -- taskset -c $cpu ./called loops 20
		near $((2000 << cpu)) $((50 << cpu)) "$(json loop_in_program events/cycles:uk/min)"
	done
}

test_the_workload_keeps_its_cpus() {
	exits 0 pmcctl func ./called:loop_in_program -o /dev/null -- \
		sh -c './called loops 1; grep Cpus_allowed_list /proc/self/status'
	says stdout "[[:space:]]0-$(($(nproc) - 1))$"
}

test_stat_sample_and_the_library() {
	local work='./workload tick 300 0; ./workload tick 500 1'

	exits 0 pmcctl stat -e r0 sh -c "$work"
	equal '300 500' "$(count_of stderr cpu_core/r0/) $(count_of stderr cpu_atom/r0/)"
	exits 0 pmcctl sample -e r0 -c 100 sh -c "$work"
	says stdout '^8 samples of r0'
	exits 0 ./self_count r0:k 300 0 500 1
	equal 800 "$(cat "$OUT/stdout")"
}

test_topdown_metrics_say_what_they_need() {
	exits 1 pmcctl stat -e cpu_core/topdown-retiring/ true
	says stderr "topdown-retiring/' counts only in a group that slots leads, .*perf stat"
	exits 1 ./self_count cpu_core/topdown-retiring/
	says stderr "counts only in a group that slots leads: .*\{slots,"
	exits 0 ./self_count '{slots,cpu_core/topdown-retiring/}' 1000 0
}

run_tests
