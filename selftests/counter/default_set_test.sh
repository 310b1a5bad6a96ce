#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# The set "default" beside other users of the PMU. Needs --icount, and nobody to have read it.

# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib.sh"

is_not_multiplexed() {
	exits 0 "$@"
	says stderr '^ *[0-9]+ +instructions'
	never_says stderr 'scaled|%\)|not counted'
}

test_the_default_set_takes_no_counter_from_stat() {
	local free events

	# With the watchdog, fewer counters may be free for cycles than for instructions.
	if grep -qs 1 /proc/sys/kernel/nmi_watchdog; then
		echo 0 >/proc/sys/kernel/nmi_watchdog
		trap 'echo 1 >/proc/sys/kernel/nmi_watchdog' EXIT
	fi
	free=$(pmcctl doctor | awk '$2 == "counters" { print $3 }')
	# Those are for cycles. arm64's cycle counter counts nothing else.
	! on_arm64 || free=$((free - 1))
	events=$(yes instructions | head -n "$free" | xargs | tr ' ' ,)
	exits 0 pmcctl doctor
	says stdout '^ok +default set'
	# This is no pmcctl, so the set does not make way for it.
	exits 0 ./workload whole "$free"
	is_not_multiplexed pmcctl stat -e "$events" sh -c "$(play spin 1 20000000)"

	cat /sys/kernel/debug/pmc/cpu0 >/dev/null
	sh -c "$(play spin 1 500000)"
	exits 0 cat /sys/kernel/debug/pmc/cpu0
	says stdout '^cpu0 default cycles [0-9]{7,} .* counting$'
	says stdout '^cpu0 default instructions [0-9]{7,} .* counting$'
	exits 0 pmcctl doctor
	says stdout '^warn +default set'
	exits 1 ./workload whole "$free"
	is_not_multiplexed pmcctl stat -e "$events" sh -c "$(play spin 1 20000000)"
	exits 0 cat /sys/kernel/debug/pmc/cpu0 /sys/kernel/debug/pmc/gaps
	says stdout '^cpu0 default instructions .* counting$'
	says stdout '^cpu0 default instructions$'
}

run_tests
