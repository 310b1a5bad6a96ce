#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# The sample programs measure what they say they do: in a guest, and on the build machine.

# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib.sh"

../count_instructions faults >/dev/null 2>"$OUT/why" || ! grep -q 'no permission' "$OUT/why" ||
	SKIP_ALL=$(cat "$OUT/why")

test_count_instructions() {
	if ! counts_instructions; then
		exits 1 ../count_instructions
		says stderr "^'instructions' (is not supported|has not had)"
		exits 0 ../count_instructions task-clock
		says stdout '^400000 steps took [1-9][0-9]* task-clock$'
		return
	fi
	exits 0 ../count_instructions
	# Each step is a whole number of instructions, whichever the compiler chose.
	equal 3 "$(awk '{ each = int($4 / $1); if (NR == 1) first = each }
		each == first && each >= 4 && $4 - each * $1 < $1 / 20 { n++ } END { print n }' "$OUT/stdout")"
}

test_read_registers() {
	exits 0 ../read_registers '{faults,minor-faults}'
	says stdout "^1 minor-faults for a message; 'minor-faults' is read with read\(2\)"
	[ -e /dev/pmc-fixture ] && counts_instructions || return 0

	echo 1 >$REGISTER_SWITCH
	exits 0 ../read_registers
	echo 0 >$REGISTER_SWITCH
	says stdout '^[1-9][0-9]{1,2} instructions for a message; read from its register$'
	exits 0 ../read_registers
	on_arm64 || echo 1 >$REGISTER_SWITCH
	says stdout "^[1-9][0-9]{1,2} cycles for a message; .*(write 1 to|see) $REGISTER_SWITCH"
}

test_stop_after() {
	exits 0 ../stop_after '{faults,task-clock}' 150
	equal '150 300 450' "$(cut -d' ' -f1 "$OUT/stdout" | xargs)"
	says stdout '^450 faults, [1-9][0-9]* task-clock$'
	[ -e /dev/pmc-fixture ] && counts_instructions || return 0

	exits 0 ../stop_after '{cycles,instructions}' 20000
	equal 3 "$(awk '$1 >= NR * 20000 && $1 < NR * 20000 + 100 && $1 == $3 { n++ }
		END { print n }' "$OUT/stdout")"
}

test_trace_command() {
	exits 0 ../trace_command faults/period=1/ sh -c './workload marks 50; exit 0'
	# The shell forks, and the child takes its name, maps itself, faults and exits.
	equal 'fork comm mmap sample exit' "$(awk '$6 == "fork" { child = $5 }
		$5 == child && ($6 != "sample" || seen["mmap"]) && !seen[$6]++ { print $6 }' \
		"$OUT/stdout" | xargs)"
	says stdout ' mmap 0x[0-9a-f]+ /.*/workload$'
	equal 1 "$(awk '$6 == "sample" && ++hits[$7] == 50 { print 1; exit }' "$OUT/stdout")"
	exits 1 ../trace_command flauts true
	says stderr 'did you mean faults'
}

run_tests
