#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# A row for each call: --per-call and --format trace. Needs two CPUs.

# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib.sh"

TICK=pmc_fixture:tick
ODD="printf '=a,\"b\033\n\377' >/proc/\$\$/comm"

# columns LIST: of the CSV on standard output, below its heading and on one line.
columns() {
	tail -n +2 "$OUT/stdout" | cut -d, -f"$1" | xargs
}

test_each_call_is_a_row() {
	local event

	for event in $(tick_events); do
		exits 0 pmcctl func fxc_work -e "$event" --per-call --format csv -- \
			sh -c "$(play ramp 1 300)"
		says stdout "^time,cpu,pid,tid,comm,function,depth,$event,"
		equal "$(seq 300 | xargs)" "$(columns 8)"
	done
}

test_columns() {
	exits 0 pmcctl func fxc_family fxc_work fxc_sleep fxc_in_interrupt -e $TICK --per-call \
		--format csv -- taskset 2 sh -c "echo \$\$ >$OUT/pid; $(play family 1 2); $(play sleep 1)
		$(play interrupted 1)"
	pid=$(cat "$OUT/pid")
	says stdout "^[0-9]+\.[0-9]{9},1,$pid,$pid,sh,fxc_work,1,10,[0-9]+,[01],0,$"
	says stdout ',fxc_family,0,23,'
	says stdout ',fxc_sleep,0,7,[1-9][0-9]*,1,0,$'
	says stdout ',fxc_in_interrupt,0,5,[0-9]+,[01],1,$'
}

test_thresholds() {
	exits 0 pmcctl func fxc_work -e $TICK,cs --per-call --format csv \
		--above ' PMC_fixture:TICK = 96' --above context-switches=5, -- sh -c "$(play ramp 1 100)"
	equal '97 98 99 100' "$(columns 8)"
	refuses 1 "event 'cycles' is not counted" pmcctl func fxc_work -e cs --per-call --above cycles=1
	refuses 1 'bad threshold' pmcctl func fxc_work -e cs --per-call --above cs=-1
}

test_spans_and_the_table() {
	exits 0 pmcctl span pmc_calls:fxc_begin pmc_calls:fxc_end -e $TICK --per-call -- \
		sh -c "$(play span 2 2)"
	says stdout "^ +TIME CPU +PID +TID COMM +FUNCTION +DEPTH $TICK$"
	equal '1 0 1 0' "$(awk 'NR > 1 { print $7 }' "$OUT/stdout" | xargs)"
}

test_a_stalled_reader() {
	exits 0 pmcctl func fxc_empty -e $TICK --per-call --format csv --buffer 8K -- \
		taskset 1 sh -c "kill -STOP \$PPID; $(play empty 1500); kill -CONT \$PPID"
	says stderr "WARNING: $((1501 - $(wc -l <"$OUT/stdout"))) of 1500 rows were lost"
}

test_trace() {
	exits 0 pmcctl func fxc_family fxc_work -e $TICK --format trace -- \
		sh -c "$ODD; $(play family 1 2)"
	equal 'M thread_name =a,"b???' "$(json '' traceEvents/1/ph traceEvents/1/name traceEvents/1/args/name)"
	equal "X fxc_work 10 fxc_family 23" "$(json '' traceEvents/3/ph traceEvents/3/name \
		traceEvents/3/args/$TICK traceEvents/5/name traceEvents/5/args/$TICK)"
	equal '3 0' "$(json '' otherData/calls_written otherData/calls_lost)"
	# The children follow one another inside their parent, on its track.
	equal 1 "$(for n in 3 4 5; do json '' traceEvents/$n/ts traceEvents/$n/dur traceEvents/$n/tid
		done | xargs | awk '{ print ($7 <= $1 && $1 + $2 <= $4 + 0.0005 &&
			$4 + $5 <= $7 + $8 + 0.0005 && $3 == $9) }')"
}

test_odd_names_stay_text() {
	exits 0 pmcctl func fxc_empty -e cs --per-call --format csv -- sh -c "$ODD; $(play empty 1)"
	says stdout ',"'\''=a,""b\?\?\?",fxc_empty,'
	exits 0 pmcctl func fxc_empty -e cs --per-call --format json -- sh -c "$ODD; $(play empty 1)"
	equal '=a,"b??? fxc_empty 0' "$(json '' comm function events/cs)"
}

test_a_good_file_outlives_a_failure() {
	mkdir "$OUT/small"
	mount -t tmpfs -o size=16k tmpfs "$OUT/small"
	trap 'umount "$OUT/small"' EXIT
	echo good >"$OUT/small/rows"
	ln -s small/rows "$OUT/link"
	exits 1 pmcctl func fxc_empty -e cs --per-call -o "$OUT/link" -- sh -c "$(play empty 3000)"
	says stderr 'cannot write.*No space left'
	exits 137 pmcctl func fxc_empty -e cs --per-call -o "$OUT/link" -- sh -c "kill -9 \$PPID"
	equal 'good rows' "$(cat "$OUT/link") $(ls -A "$OUT/small")"
	exits 0 pmcctl func fxc_empty -e cs --per-call -o "$OUT/link" -- sh -c "$(play empty 3)"
	equal 4 "$(wc -l <"$OUT/small/rows")"

	{ pmcctl func fxc_empty -e cs --per-call -- sh -c "$(play empty 3000)" 2>"$OUT/stderr"
		echo $? >"$OUT/status"; } | true
	says stderr 'Broken pipe'
	equal 1 "$(cat "$OUT/status")"
}

test_bad_usage() {
	refuses 2 'cannot go with --name' pmcctl func fxc_empty --per-call --name x
	refuses 2 'rows replace' pmcctl func fxc_empty --format trace --by comm
	refuses 2 'need --per-call' pmcctl func fxc_empty --above cs=1
	refuses 2 'has no format folded' pmcctl func fxc_empty --format folded
}

run_tests
