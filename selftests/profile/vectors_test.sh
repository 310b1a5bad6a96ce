#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# x86's interrupts that have no tracepoint. Needs --icount, and x-like-hyperv=on.

# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib.sh"

HYPERV_CALLBACK=243 HYPERV_TIMER=237
KVM_POSTED=242 KVM_WAKEUP=241 KVM_NESTED=240

# interrupt_with VECTOR ARGUMENT...: 20 calls alone, and then 20 more in a caller.
interrupt_with() {
	local vector="$1"

	shift
	exits 0 pmcctl func 'fxc_*vectored' --format json "$@" -- \
		sh -c "$(play vectored 20 "$vector"); $(play around_vectored 20 "$vector")"
}

test_calls_that_nothing_interrupts_are_undisturbed() {
	interrupt_with 0 -e instructions
	equal 40 "$(json fxc_vectored calls)"
	# The timer may catch one.
	[ "$(json fxc_vectored disturbed)" -le 1 ] || fail "too many are disturbed"
}

test_each_vector_disturbs_the_call_and_its_caller() {
	local vector hook

	for vector in $KVM_POSTED $KVM_WAKEUP $KVM_NESTED $HYPERV_CALLBACK $HYPERV_TIMER; do
		for hook in trampoline kretprobe; do
			echo "vector $vector, $hook"
			interrupt_with "$vector" -e instructions --hook $hook
			equal '40 40' "$(json fxc_vectored calls disturbed)"
			equal '20 20' "$(json fxc_around_vectored calls disturbed)"
		done
	done
}

test_hyperv_handlers_are_taken_off() {
	sh -c "$(play vmbus 1 1)"
	interrupt_with $HYPERV_CALLBACK -e r0
	sh -c "$(play vmbus 1 0)"
	equal '2 2 280' "$(json fxc_vectored events/r0/min events/r0/max events/r0/irq)"
	equal '40 140' "$(json fxc_around_vectored events/r0/total events/r0/irq)"

	interrupt_with $HYPERV_TIMER -e instructions
	[ "$(json fxc_vectored events/instructions/irq)" -ge $((40 * 20)) ] || fail "the timer stayed in"
	never_says stderr .
	equal 0 "$(grep -c hyperv /sys/kernel/debug/kprobes/list)"
}

run_tests
