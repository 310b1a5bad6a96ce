#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# The trampoline: what it passes on, and whom it shares a function with.

# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib.sh"

TICK=pmc_fixture:tick
COST=events/$TICK
TRACING=/sys/kernel/tracing

# Newer versions of pahole leave out a function whose arguments skip a register.
hook_by_btf() {
	grep -q "$1" /sys/kernel/btf/pmc_calls && echo trampoline || echo kretprobe
}

# has HOOK CALLS TOTAL FUNCTION...
has() {
	local wanted="$1 $2 $3" function

	shift 3
	for function; do
		equal "$function $wanted" "$function $(json "$function" hook calls $COST/total)"
	done
}

# A wrong value is a warning in the fixture.
test_arguments_and_results_pass() {
	local every

	# With the second, calls that are passed over too.
	for every in 1 2; do
		exits 0 taskset 1 pmcctl func 'fxc_abi_*' -e $TICK --every $every --format json -- \
			sh -c "$(play arguments $((2 * every)))"
		has trampoline 2 12 fxc_abi_six
		has "$(hook_by_btf fxc_abi_large_result)" 2 12 fxc_abi_large_result
		has trampoline 2 18 fxc_abi_nine
		has trampoline 2 28 fxc_abi_structs
		has "$(hook_by_btf fxc_abi_wide)" 2 20 fxc_abi_wide
		has kretprobe 2 50 fxc_abi_too_many
		has kretprobe 2 32 fxc_abi_variadic
		has kretprobe 2 2 fxc_abi_packed
	done
}

test_backtraces_are_whole() {
	exits 0 pmcctl func 'fxc_trace*' -e $TICK --format json -- sh -c "$(play trace 1)"
	has trampoline 1 3 fxc_trace fxc_trace_outer fxc_trace_inner
}

# On arm64 the first is called with nothing above it on the interrupt stack.
test_interrupts_and_the_scheduler() {
	exits 0 pmcctl func '*do_softirq*' '*irq_exit*' 'finish_task_switch*' 'schedule*' 'do_idle' \
		'tick_nohz_idle_*' -e cs --format json -- sh -c "$(play interrupted 20); sleep 0.2"
	equal trampoline "$(json schedule hook)"
	equal kretprobe "$(json do_idle hook)"
}

test_hook_is_chosen_and_shown() {
	local nr

	nr=$({ hook_by_btf fxc_abi_wide && hook_by_btf fxc_abi_large_result; } | grep -c kretprobe)
	exits 0 pmcctl func fxc_work fxc_cloned 'fxc_namesake#2' fxc_abi_variadic -e $TICK -- true
	says stdout '^hook: trampoline for 1, and kretprobe for fxc_[a-z_.0-9#]+, fxc_[a-z_.0-9#]+ and 1 more$'
	exits 0 pmcctl func fxc_work -e $TICK --hook KRETPROBE -- true
	says stdout '^hook: kretprobe$'
	exits 0 pmcctl func 'fxc_abi_*' -e $TICK --hook trampoline --format csv -- true
	says stderr "skipped $((3 + nr)) that cannot be probed, and attached to $((5 - nr))"
	says stdout '^fxc_abi_six,.*,trampoline,0,'
	never_says stdout kretprobe

	refuses 1 'it is variadic' pmcctl func fxc_abi_variadic --hook trampoline
	refuses 1 'too many arguments' pmcctl func fxc_abi_too_many -e cs --hook trampoline
	refuses 1 'packed' pmcctl func fxc_abi_packed --hook trampoline
	refuses 1 "compiler's clone" pmcctl func fxc_cloned --hook trampoline
	refuses 1 'namesakes' pmcctl func 'fxc_namesake#1' --hook trampoline
	refuses 1 'may never return' pmcctl func do_task_dead -e cs --hook trampoline
	refuses 1 'none of those' pmcctl func 'fxc_abi_var*' --hook trampoline
	refuses 2 'auto, trampoline or kretprobe' pmcctl func fxc_work --hook fentry
}

test_a_second_profile_falls_back() {
	exits 0 pmcctl func fxc_work -e $TICK --name first
	refuses 1 'another profile' pmcctl func fxc_work -e $TICK --hook trampoline
	exits 0 pmcctl func fxc_work fxc_family -e $TICK --format json -- sh -c "$(play family 2 1)"
	has kretprobe 2 20 fxc_work
	has trampoline 2 26 fxc_family
	exits 0 pmcctl stop first --format json
	has trampoline 2 20 fxc_work
}

# shared_with START STOP HOOK: whichever of the two comes first, both see every call.
shared_with() {
	: >$TRACING/trace
	sh -ec "$1" || fail "cannot start the other tool"
	exits 0 pmcctl func fxc_work fxc_family fxc_abi_nine fxc_empty -e $TICK --hook "$3" --name first
	sh -c "$(play family 2 1); $(play arguments 1); $(play empty 1)"
	exits 0 cat /sys/kernel/debug/pmc/notes
	says stdout '^first pmc_calls:fxc_work shared$'
	says stdout '^first pmc_calls:fxc_family shared$'
	says stdout '^first - traced$'
	never_says stdout fxc_empty
	exits 0 pmcctl stop first --format json
	has "$3" 2 20 fxc_work
	has "$3" 1 9 fxc_abi_nine
	equal 'true true false' "$(for name in work family empty; do json fxc_$name shared; done | xargs)"
	equal 2 "$(grep -cE 'fxc_work( \[pmc_calls])? *[(+<]' $TRACING/trace)"
	sh -c "$2"

	# It has gone by the reading.
	exits 0 pmcctl func fxc_work fxc_family -e $TICK --hook "$3" --format json -- sh -ec \
		"$(play work 1 5); $1; $(play family 1 1); $2; $(play work 1 5)"
	has "$3" 3 20 fxc_work
	equal 'true true' "$(json fxc_work shared) $(json fxc_family shared)"

	# No call met it.
	exits 0 pmcctl func fxc_work -e $TICK --hook "$3" --format json -- sh -ec \
		"$(play work 1 5); $1; $2; $(play work 1 5)"
	equal '2 false' "$(json fxc_work calls shared)"
	never_says stderr 'another tool|WARNING'

	# It is on a callee that is not profiled.
	exits 0 pmcctl func fxc_family -e $TICK --hook "$3" -- sh -ec "$1; $(play family 1 1)"
	sh -c "$2"
	says stderr 'note: another tool is tracing'
}

test_shares_with_ftrace() {
	local tracer hook

	echo fxc_work fxc_abi_nine >$TRACING/set_ftrace_filter
	for tracer in function function_graph; do
		for hook in trampoline kretprobe; do
			shared_with "echo $tracer >$TRACING/current_tracer" \
				"echo nop >$TRACING/current_tracer" $hook
		done
	done
	: >$TRACING/set_ftrace_filter
}

test_shares_with_kprobes() {
	printf '%s\n' 'p:other/in fxc_work' 'r:other/out fxc_abi_nine' >$TRACING/kprobe_events
	shared_with "echo 1 >$TRACING/events/other/enable" "echo 0 >$TRACING/events/other/enable" \
		trampoline
	: >$TRACING/kprobe_events
}

test_kprobes_switched_off_and_on_again() {
	local switch=/sys/kernel/debug/kprobes/enabled

	exits 0 pmcctl func fxc_work -e $TICK --hook kretprobe --format json -- sh -ec \
		"echo 1 >$switch; $(play work 1 5)"
	equal '1 false' "$(json fxc_work calls disarmed)"
	exits 0 pmcctl func fxc_work -e $TICK --hook kretprobe --format json -- sh -ec \
		"echo 0 >$switch; $(play work 1 5); echo 1 >$switch; $(play work 1 5)"
	equal '1 true' "$(json fxc_work calls disarmed)"
	says stderr 'WARNING: kprobes were switched off'
}

test_ftrace_switched_off_is_no_zero() {
	local switch=/proc/sys/kernel/ftrace_enabled hooks=trampoline hook

	on_arm64 || hooks="$hooks kretprobe"
	trap 'echo 1 >/proc/sys/kernel/ftrace_enabled' EXIT
	for hook in $hooks; do
		# The profile before this one lets go of ftrace a little after its end.
		exits 0 pmcctl func fxc_work -e $TICK --hook "$hook" --format json -- \
			sh -c "sleep 2; ! echo 0 >$switch && $(play work 1 5)"
		has "$hook" 1 5 fxc_work
	done
	# The newest kernels never allow it.
	! grep -q 'not supported' "$OUT/stderr" || return 0
	for _ in $(seq 50); do echo 0 >$switch || sleep 0.1; done
	for hook in $hooks; do
		refuses 1 'ftrace_enabled is 0' pmcctl func fxc_work -e $TICK --hook "$hook" -- true
	done
	# This needs no ftrace, and must leave its records right. ftrace checks them when idle.
	[ ! -e /proc/lockdep ] || return 0
	exits 0 pmcctl func strlen -e $TICK -- true
	echo 1 >$switch
	exits 0 pmcctl func fxc_work -e $TICK -- true
	sleep 3
	exits 0 pmcctl func fxc_work -e $TICK --hook trampoline -- true
}

# It is likely to come back at the same address.
test_module_reloads_meanwhile() {
	local twin='insmod /work/pmc_twin.ko; echo >/sys/module/pmc_twin/parameters/play'

	exits 0 insmod /work/pmc_twin.ko
	exits 0 pmcctl func pmc_twin:fxc_work pmc_calls:fxc_family -e $TICK --format json -- sh -ec \
		"rmmod pmc_twin; $twin; rmmod pmc_twin; $twin; $(play family 1 0); rmmod pmc_twin"
	has trampoline 0 0 fxc_work
	has trampoline 1 3 fxc_family
	equal 'true false' "$(json fxc_work gone) $(json fxc_family gone)"
}

run_tests
