#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# Profiles beside the PMU's NMIs. x86, with --icount.

# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib.sh"

COST=events/instructions
PERIOD=40009
# With lockdep, a call of fxc_nest and its probes would outlast that period.
[ ! -e /proc/lockdep ] || PERIOD=200003

nmis_so_far() {
	awk '$1 == "NMI:" { print $2 }' /proc/interrupts
}

# Sets sampler to its pid.
start_sampler() {
	local before

	before=$(nmis_so_far)
	pmcctl sample -a -e instructions -c $PERIOD -o "$OUT/samples" &
	sampler=$!
	until [ "$(nmis_so_far)" -gt $((before + 2)) ]; do
		sleep 0.01
	done
}

# If an NMI hid in even one of the calls, their mean would not be the least.
unspoilt() {
	equal "$1" "$(json "$2" $COST/min)"
	awk -v least="$1" -v mean="$(json "$2" $COST/undisturbed_mean)" \
		'BEGIN { exit !(mean == least) }' || fail "$2: an undisturbed call was not $1"
}

test_sampling_beside_a_profile() {
	local hook spin nest sampler

	for hook in trampoline kretprobe; do
		exits 0 pmcctl func fxc_spin fxc_nest -e instructions --hook $hook --format json -- \
			sh -c "$(play nest 20 100)"
		spin=$(json fxc_spin $COST/min) nest=$(json fxc_nest $COST/min)

		start_sampler
		exits 0 pmcctl func fxc_spin fxc_nest -e instructions,r0 --hook $hook --format json -- \
			sh -c "$(play spin 9000 100); $(play nest 900 100)"
		kill -INT "$sampler"
		wait "$sampler"
		equal '18000 900' "$(json fxc_spin calls) $(json fxc_nest calls)"
		[ "$(json fxc_spin disturbed)" -gt 50 ] || fail "too few calls met an NMI"
		unspoilt "$spin" fxc_spin
		unspoilt "$nest" fxc_nest
		grep -q fxc_spin "$OUT/samples" || fail "nothing was sampled in the profiled function"
	done
}

# Only the kernel's entry and exit may stay. The calls are so long that NMIs come by the period.
test_the_handlers_are_taken_off() {
	local length sampler nmis left limit=800

	[ ! -e /proc/lockdep ] || limit=6000
	exits 0 pmcctl func fxc_spin -e instructions --format json -- sh -c "$(play spin 9 1000)"
	length=$(($(json fxc_spin $COST/min) + 2 * (500000 - 1000)))
	start_sampler
	exits 0 pmcctl func fxc_spin -e instructions --format json -- sh -c "$(play spin 20 500000)"
	kill -INT "$sampler"
	wait "$sampler"
	nmis=$((20 * length / PERIOD))
	left=$((($(json fxc_spin $COST/total) - 20 * length) / nmis))
	echo "# an NMI left $left, and $(($(json fxc_spin $COST/irq) / nmis)) went to irq" >&3
	[ $((left >= 0 && left < limit)) = 1 ] || fail "an NMI left $left"
}

# Its period is then a second, which is 10^9 instructions.
test_the_watchdog_fires_inside_a_call() {
	local before total

	echo 1 >/proc/sys/kernel/watchdog_thresh
	# Linux turns it off under Hyper-V.
	echo 1 >/proc/sys/kernel/nmi_watchdog
	before=$(nmis_so_far)
	exits 0 pmcctl func fxc_spin -e instructions --format json -- sh -c "$(play spin 1 550000000)"
	echo 10 >/proc/sys/kernel/watchdog_thresh
	[ "$(nmis_so_far)" -gt "$before" ] || fail "the watchdog did not fire"
	equal '1 1' "$(json fxc_spin calls disturbed)"
	total=$(json fxc_spin $COST/total)
	# Each timer interrupt may leave 100.
	[ $((total >= 1100000000 && total < 1100200000)) = 1 ] || fail "it cost $total"
}

exec 3>&1
run_tests
