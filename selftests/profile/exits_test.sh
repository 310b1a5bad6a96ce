#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# However a user function is left, its program does the same, and each call is accounted
# for. Needs --icount.

# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib.sh"

COST=events/instructions
LIBC=$(echo /usr/lib/*-linux-gnu/libc.so.6)

# unharmed TARGET COMMAND...: it prints the same as without pmc, which is kept in $OUT/printed.
unharmed() {
	local target="$1"

	shift
	"$@" >"$OUT/printed" || fail "'$*' fails by itself"
	exits 0 pmcctl func "$target" -e instructions --workload-only ${EVERY:+--every "$EVERY"} \
		--format json -o "$OUT/result" -- "$@"
	cmp "$OUT/printed" "$OUT/stdout" || fail "'$*' has printed something else"
	mv "$OUT/result" "$OUT/stdout"
}

# about TRUTH FUNCTION FIGURE. The x86 guest's PMU drops an instruction whose fetch faults.
about() {
	local found

	found=$(json "$2" "$COST/$3")
	on_arm64 || [ "$found" != $(($1 - 1)) ] || found=$1
	equal "$2 $3 $1" "$2 $3 $found"
}

# costs FUNCTION CALLS INSTRUCTIONS: each call, but for the instruction that leaves.
costs() {
	equal "$2 0 0 $(($3 - 1))" "$(json "$1" calls missed discarded $COST/max)"
	about $(($3 - 1)) "$1" min
}

test_each_shape_alone() {
	unharmed ./leaving:framed ./leaving shapes
	costs framed 10 4051
	unharmed ./leaving:tail_calls ./leaving shapes
	costs tail_calls 10 2001
	equal 0 "$(json tail_calls ended_at_jump)"
	unharmed ./leaving:ping ./leaving shapes
	equal '50 0' "$(json ping calls discarded)"
	about 180 ping total
}

test_all_shapes_together() {
	unharmed ./leaving:framed,spin,only_returns,tail_calls,drain,ping,pong,by_table,has_data \
		./leaving shapes
	costs framed 10 4051
	costs spin 30 2000
	costs only_returns 10 1
	costs tail_calls 10 2001
	costs drain 10 41
	costs has_data 10 3
	equal '50 180 40 160' "$(json ping calls $COST/total) $(json pong calls $COST/total)"
	equal '10 0 43' "$(json by_table calls ended_at_jump $COST/total)"
}

test_a_loop_at_the_entry_of_a_call_that_is_passed_over() {
	EVERY=2 unharmed ./leaving:drain,framed ./leaving shapes
	costs drain 5 41
	costs framed 5 4051
}

test_a_jump_that_cannot_be_followed_is_marked() {
	unharmed ./leaving:jumps_through ./leaving shapes
	costs jumps_through 10 2
	equal 10 "$(json jumps_through ended_at_jump)"
	cp "$OUT/stdout" "$OUT/saved"
	exits 0 pmcctl report "$OUT/saved"
	says stdout '^jumps_through +10 +>(9|10) '
	says stdout "^> has calls that end at a tail call's jump"
}

# The program counts the jumps that were taken, in the order of the functions' addresses.
test_every_condition_of_a_jump() {
	unharmed './leaving:if_*' ./leaving conditions
	if on_arm64; then
		set -- eq ne cs cc mi pl vs vc hi ls ge lt gt le zero low_word even negative
	else
		set -- o no b ae e ne be a s ns p np l ge le g
	fi
	while read -r jumps; do
		equal "97 $jumps" "$(json "if_$1" calls ended_at_jump)"
		shift
	done <"$OUT/printed"
	equal 0 $#
}

test_a_signed_return() {
	if grep -qw paca /proc/cpuinfo; then
		unharmed ./leaving:signs_return ./leaving signed_returns
		costs signs_return 10 2004
	fi
	unharmed ./leaving:spin ./leaving shapes
	costs spin 30 2000
}

test_what_cannot_be_probed_is_refused_before_the_run() {
	local ran="$OUT/ran"

	refuses 1 "'has_data_and_table' in ./leaving: .*may have data" \
		pmcctl func ./leaving:has_data_and_table -- touch "$ran"
	refuses 1 "'is_atomic' in ./leaving: uprobes cannot take" \
		pmcctl func ./leaving:is_atomic --workload-only -- touch "$ran"
	on_arm64 || refuses 1 "'is_misread' in ./leaving: uprobes cannot take" \
		pmcctl func ./leaving:is_misread -- touch "$ran"
	[ ! -e "$ran" ] || fail "the command ran"
	unharmed ./leaving:has_data,is_atomic ./leaving shapes
	says stderr "skipped: the kernel cannot probe 'is_atomic'"
	unharmed './leaving:has_*,is_at*' ./leaving shapes
	says stderr 'skipped 2 that cannot be probed, and attached to 1$'
	costs has_data 10 3
}

test_exceptions_and_cancellation() {
	local alone

	# What memset() costs in the unwinder depends on the stack's alignment.
	echo 0 >/proc/sys/kernel/randomize_va_space
	unharmed ./throwing:catches ./throwing
	alone=$(json catches $COST/min)
	unharmed ./throwing:catches,parse,is_cancelled ./throwing
	echo 2 >/proc/sys/kernel/randomize_va_space
	equal '101 1010 unlocked' "$(xargs <"$OUT/printed")"
	equal '11 11 11' "$(json parse calls discarded unwound)"
	equal "2 $alone" "$(json catches calls $COST/min)"
	# The thread's last context switch may come before the profile's end, or after it.
	equal '0 1' "$(json is_cancelled calls discarded)"
	says stderr 'note: 11 calls ended by an exception'
	unharmed './throwing:_Unwind_*,__cxa_*,__gxx_*' ./throwing
}

# A request spins once or twice, for 2,000 instructions. So does the scheduler while it waits.
test_fibers() {
	local least most

	unharmed ./leaving:request,work ./leaving fibers
	equal 'done 10 1000' "$(cat "$OUT/printed")"
	equal '20 0 20 0' "$(json request calls discarded) $(json work calls discarded)"
	least=$(json request $COST/min) most=$(json request $COST/max)
	equal '2 4' "$((least / 1000)) $((most / 1000))"
	equal 200 $(((most - least) / 10))
}

test_a_switch_of_fibers_that_has_no_breakpoint() {
	unharmed ./leaving:request,work ./leaving hidden_fibers
	equal '0 20 20 20' "$(json request calls discarded switched) $(json work calls)"
	[ "$(json work $COST/min)" -lt 2050 ] || fail "a fiber has taken the other's work"
	[ "$(json work $COST/max)" -lt 6050 ] || fail "a fiber has taken the other's work"
	says stderr ' 20 discarded: not followed through a switch of fibers'
}

test_abandoned_fibers_starve_nobody() {
	unharmed ./leaving:stay_away,request,work ./leaving abandoned_fibers
	equal '0 0 19200' "$(json stay_away calls missed discarded)"
	equal '20 0 0' "$(json work calls missed) $(json request missed)"
}

test_signal_stacks() {
	unharmed ./leaving:is_signalled,on_signal ./leaving signal_stacks
	equal '10 0 10 0' "$(json is_signalled calls discarded) $(json on_signal calls discarded)"
}

test_backtraces_and_callers() {
	unharmed ./leaving:looks_back,main ./leaving introspection
	equal '10 0' "$(json looks_back calls discarded)"
}

test_functions_that_return_twice() {
	unharmed "$LIBC:vfork" ./leaving children
	equal '10 0' "$(json vfork calls discarded)"
	unharmed "$LIBC:_setjmp,longjmp" ./called jump 5
	equal '6 0 2' "$(json _setjmp calls) $(json longjmp calls discarded)"
	unharmed "$LIBC:*context" ./leaving fibers
}

# While blocks() waits, another goroutine runs millions of instructions.
test_go() {
	unharmed ./goroutines:main.deep,main.panics,main.recovers,main.blocks ./goroutines
	equal '575 5050' "$(cat "$OUT/printed")"
	equal '100 10' "$(json main.deep calls) $(json main.recovers calls)"
	equal '5 5' "$(json main.panics calls unwound)"
	equal '10 0' "$(json main.blocks calls discarded)"
	[ "$(json main.blocks $COST/max)" -lt 100000 ] || fail "it has the other goroutine's work"
	unharmed './goroutines:runtime.[g-m]*' ./goroutines
}

run_tests
