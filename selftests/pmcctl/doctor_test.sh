#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# pmcctl doctor --self-test. With PMU_FAULTS, the guest's PMU overcounts and is slow to read.

# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib.sh"

hooks_here() {
	[ "$(expected_hook)" != trampoline ] || echo trampoline
	echo kretprobe uprobe
}

test_self_test() {
	local hook types

	if [ -n "${PMU_FAULTS:-}" ]; then
		exits 1 pmcctl doctor --self-test
		# One instruction in 16 counts twice.
		says stdout '^FAIL perf +a loop, with no probe +1996 to 2004 +212[4-6]$'
		for hook in $(hooks_here); do
			says stdout "^FAIL $hook +alone +1996 to 2004 +212[0-9]$"
		done
		says stdout '^[0-9]+ right, [1-9][0-9]* wrong: please report'
		return
	fi
	exits 0 pmcctl doctor --self-test
	says stdout "^pmcctl .*, Linux $(uname -r | tr + .), $(uname -m), "
	says stdout '^[1-9][0-9]+ right, 0 wrong$'
	types=$(find /sys/bus/event_source/devices -name 'cpu_*' | grep -c . | sed 's/^0$/1/')
	for hook in $(hooks_here); do
		equal "$types" "$(grep -cE "^ok +$hook +nested +(1996 to 2004|3) +[0-9]+$" "$OUT/stdout")"
	done
	if counts_instructions; then
		says stdout '^ok +kretprobe +a profiled call adds: [1-9][0-9]{2,}\.[0-9] cycles, branch-misses'
		says stdout '^ok +kpmc_read +direct reads that agree with perf +64 +64$'
	else
		says stdout '(no hardware PMU|does not count instructions), so .* page faults'
	fi
}

test_slow_reads_are_reported() {
	exits 0 pmcctl doctor
	if [ -n "${PMU_FAULTS:-}" ]; then
		says stdout '^warn +read time +[0-9]{5,} ns, as when a hypervisor traps'
	elif [ -n "${QUICK_READS:-}" ]; then
		says stdout '^ok +read time +[0-9]{2,3} ns$'
	elif has_pmu; then
		says stdout '^(ok|warn) +read time +[0-9]+ ns'
	else
		never_says stdout 'read time'
	fi
}

test_users_cannot_name_its_functions() {
	refuses 1 "pmc's own code" pmcctl func kpmc_test_empty -e cs -- true
}

run_tests
