#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# pmcctl, as its users see it. Needs three CPUs.

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/lib.sh"

TICK=pmc_fixture:tick
SCARCE=fixture_cpu/config=0/
FULL=$SCARCE,$SCARCE,$SCARCE,$SCARCE

test_stat_counts_threads_and_children() {
	local event

	for event in $(tick_events); do
		exits 0 pmcctl stat -e "$event" ./workload family 1111
		equal 3333 "$(count_of stderr "$event")"
	done
}

test_stat_leaves_out_other_tasks() {
	mkfifo "$OUT/started" "$OUT/ticked"
	(cat "$OUT/started" && ./workload tick 500 && : >"$OUT/ticked") &
	exits 0 pmcctl stat -e $TICK -- \
		sh -c ": >$OUT/started; cat $OUT/ticked; ./workload tick 7; echo own"
	equal 7 "$(count_of stderr $TICK)"
	equal own "$(cat "$OUT/stdout")"
}

test_stat_on_cpus() {
	local work='./workload tick 1 0; ./workload tick 20 1; ./workload tick 300 2'

	exits 0 pmcctl stat -a -e $TICK sh -c "$work"
	equal 321 "$(count_of stderr $TICK)"
	exits 0 pmcctl stat -C ' 2, 0,' -e $TICK sh -c "$work"
	equal 301 "$(count_of stderr $TICK)"
	exits 0 pmcctl stat -a -A -C 1-2 -e $TICK sh -c "$work"
	equal 'CPU1 20 CPU2 300' "$(awk '/^CPU/ { print $1, $2 }' "$OUT/stderr" | xargs)"
}

test_stat_defaults_show_what_is_missing() {
	exits 0 pmcctl stat true
	says stderr '^ +[0-9.]+ msec task-clock$'
	says stderr '^ +[1-9][0-9]* +page-faults$'
	says stderr '^ +<not supported> +branch-misses$'
	says stderr 'seconds time elapsed'
}

test_stat_marks_scaled_and_uncounted() {
	exits 0 pmcctl stat -C 0 -e $SCARCE \
		sh -c "./workload tick 10000 0; pmcctl start hog -e $FULL; sleep 0.5"
	# The estimate, cut back to the share that it states, is the truth.
	equal 1 "$(awk '/scaled from/ { print ($1 > 10000 && $1 * $5 / 100 <= 10000 &&
		$1 * ($5 + 0.02) / 100 >= 10000) }' "$OUT/stderr")"
	exits 1 pmcctl stat -e $SCARCE ./workload tick 5
	says stderr '<not counted>'
	says stderr 'nothing was counted'
	exits 0 pmcctl stop hog
}

test_stat_groups_fit_whole_or_are_refused() {
	exits 0 pmcctl stat -e "{$FULL}" ./workload tick 6
	equal '6 6 6 6' "$(count_of stderr $SCARCE | xargs)"
	refuses 1 'no counter is free' pmcctl stat -e "{$FULL,$SCARCE}" true
}

test_stat_keeps_the_status() {
	exits 42 pmcctl stat -e cs sh -c 'exit 42'
	# shellcheck disable=SC2016 # for the inner shell
	exits 137 pmcctl stat -e cs sh -c 'kill -9 $$'
	says stderr 'killed by signal 9'
	refuses 127 "cannot run 'no-such-program'" pmcctl stat -e cs no-such-program
	refuses 126 'Permission denied' pmcctl stat -e cs /etc/passwd
}

test_stat_forwards_signals() {
	mkfifo "$OUT/ready"
	pmcctl stat -e $TICK sh -c "./workload tick 9; : >$OUT/ready; exec sleep 100" \
		2>"$OUT/stderr" >"$OUT/stdout" &
	cat "$OUT/ready"
	kill $!
	wait $!
	equal 143 $?
	equal 9 "$(count_of stderr $TICK)"
}

await_anonymous_set() {
	until grep -q '^all @.* counting' /sys/kernel/debug/pmc/totals; do
		sleep 0.1
	done
}

test_stat_until_interrupted() {
	pmcctl stat -a -e $TICK 2>"$OUT/stderr" >"$OUT/stdout" &
	await_anonymous_set
	./workload tick 64
	kill -INT $!
	wait $!
	equal 0 $?
	equal 64 "$(count_of stderr $TICK)"
}

test_sigkill_leaves_nothing() {
	pmcctl stat -a -e cs &
	await_anonymous_set
	kill -9 $!
	wait $!
	exits 0 pmcctl show
	never_says stdout '^@'
}

test_named_set_outlives_the_tool() {
	exits 0 pmcctl start long-lived -e $TICK -e cs -C 0-1
	./workload tick 1 0
	./workload tick 20 1
	./workload tick 300 2
	exits 0 pmcctl show long-lived
	equal 21 "$(count_of stdout $TICK)"
	says stdout '^long-lived: CPU 0-1, pinned$'
	exits 0 pmcctl show long-lived -A
	says stdout "^CPU1 +20 +$TICK +counting$"
	exits 0 pmcctl show
	says stdout '^default: .*owned by a module'
	says stdout '^long-lived: '
	equal 21 "$(cat /sys/kernel/debug/pmc/cpu* |
		awk -v e=$TICK '$2 == "long-lived" && $3 == e { n += $4 } END { print n }')"

	./workload tick 4000 0
	exits 0 pmcctl stop long-lived
	equal 4021 "$(count_of stdout $TICK)"
	refuses 1 "no set named 'long-lived'" pmcctl show long-lived
	refuses 1 "no set named 'long-lived'" pmcctl stop long-lived
}

test_stop_loses_nothing_to_a_full_disk() {
	exits 0 pmcctl start precious -e $TICK
	./workload tick 55
	exits 1 sh -c 'pmcctl stop precious >/dev/full'
	says stderr 'No space left'
	exits 0 pmcctl stop precious
	equal 55 "$(count_of stdout $TICK)"
}

test_spelling_changes_nothing() {
	exits 0 pmcctl stat -e ' PMC_Fixture : TICK ,, Fixture_CPU/ Config = 0x0 /,Page-Faults:U,' \
		./workload tick 12
	equal 12 "$(count_of stderr $TICK)"
	equal 12 "$(count_of stderr fixture_cpu/config=0x0/)"
	says stderr ' page-faults:u$'
	exits 0 pmcctl stat -e "$(cat /sys/bus/event_source/devices/fixture_cpu/type)/config=0/" \
		./workload tick 13
	says stderr '^ +13 '
}

test_bad_events() {
	local ran="$OUT/ran"

	refuses 1 "unknown event 'cylces'.*pmcctl list" pmcctl stat -e cylces touch "$ran"
	refuses 1 "'node-stores' is not supported.*: " pmcctl stat -e cs,node-stores touch "$ran"
	refuses 1 "unknown tracepoint 'sched:nope'" pmcctl start x -e sched:nope
	refuses 1 "unknown tracepoint" pmcctl start x -e ..:sched
	refuses 1 "bad modifier in 'cs:p'" pmcctl start x -e cs:p
	refuses 1 "unknown PMU 'nope'" pmcctl start x -e nope/config=1/
	refuses 1 "bad term 'event=1'" pmcctl start x -e fixture_cpu/event=1/
	refuses 1 'bad term' pmcctl start x -e fixture_cpu/config=99999999999999999999/
	refuses 1 'write PMU/config=N/' pmcctl start x -e fixture_cpu/config=0
	refuses 1 'never allowed' pmcctl start x -e kprobe/config1=1/
	refuses 1 "has no '}'" pmcctl start x -e '{cs'
	refuses 1 'list is empty' pmcctl start x -e ,
	refuses 1 'at most 16 events' pmcctl start x -e "$FULL,$FULL,$FULL,$FULL,cs"
	refuses 1 'longer than 127' pmcctl start x -e "$(printf %0500d 0)"
	refuses 1 "unknown event 'a\?\[31mb'" pmcctl start x -e "$(printf 'a\033[31mb')"
	on_arm64 || refuses 1 'no hardware PMU.*cpu-clock' pmcctl stat -e cycles touch "$ran"
	[ ! -e "$ran" ] || fail "the command ran"
	refuses 1 'no set named' pmcctl show x
}

test_bad_sets() {
	exits 0 pmcctl start first -e "$FULL"
	refuses 1 "'first' already exists: choose another" pmcctl start first -e cs
	refuses 1 "no counter is free for '$SCARCE' on CPU 0: use fewer" pmcctl start x -e $SCARCE
	exits 0 pmcctl start x -e $SCARCE --multiplex
	exits 0 pmcctl stop x
	says stdout '<not counted>'
	exits 0 pmcctl stop first
	refuses 1 "bad name 'a b'" pmcctl start 'a b' -e cs
	refuses 1 'bad name' pmcctl start '' -e cs
	refuses 1 'at most 63' pmcctl start "$(printf %064d 0)" -e cs
	refuses 1 'no CPU 99: choose from 0-' pmcctl start x -e cs -C 0-99
	refuses 1 "bad CPU list '2-1'" pmcctl start x -e cs -C 2-1
	refuses 1 'bad CPU list' pmcctl start x -e cs -C ''
	refuses 1 'belongs to the kpmc module' pmcctl stop default
}

test_bad_usage() {
	local command

	refuses 2 "unknown command 'frob'" pmcctl frob
	refuses 2 "unknown option '-z'" pmcctl stat -z true
	refuses 2 "unknown option '--frob'" pmcctl show --frob
	refuses 2 "value is missing after '-e'" pmcctl stat -e
	refuses 2 'give a command' pmcctl stat
	refuses 2 '-A needs -a' pmcctl stat -A true
	refuses 2 'name is missing' pmcctl stop
	refuses 2 'say what to count' pmcctl start x
	refuses 2 "unexpected argument 'b'" pmcctl show a b
	exits 2 pmcctl
	for command in stat start show stop list doctor; do
		exits 0 pmcctl "$command" --help
		says stdout "^Example: pmcctl $command"
	done
}

as_nobody() {
	./workload nobody pmcctl "$@"
}

test_no_permission() {
	equal 600 "$(stat -c %a /dev/pmc)"
	refuses 1 'no permission to open /dev/pmc: run as root' as_nobody stat true
	exits 1 as_nobody doctor
	says stdout '^ok +module'
	says stdout '^FAIL +permissions'
	chmod 666 /dev/pmc
	trap 'chmod 600 /dev/pmc' EXIT
	refuses 1 'no permission.*CAP_PERFMON' as_nobody start x -e cs
	refuses 1 'no permission.*CAP_PERFMON' as_nobody show
	refuses 1 'no permission.*CAP_PERFMON' as_nobody list
}

test_list_shows_only_what_counts() {
	local events

	exits 0 pmcctl list
	says stdout '^context-switches +software$'
	never_says stdout 'node-stores|ref-cycles'
	if on_arm64; then says stdout '^cycles +hardware$'; else never_says stdout hardware; fi
	events=$(awk '{ printf "%s,", $1 }' "$OUT/stdout")
	exits 0 pmcctl stat -e "$events" true
	exits 0 pmcctl list 'PMC_fixture:*'
	equal "$TICK pmc_fixture:visit" "$(awk '{ print $1 }' "$OUT/stdout" | xargs)"
	refuses 1 "nothing like 'zzz'" pmcctl list zzz
}

test_doctor() {
	exits 0 pmcctl doctor
	says stdout '^ok +module'
	says stdout '^ok +permissions'
	says stdout '^ok +watchdog'
	says stdout '^ok +lockdown +none'
	if ! on_arm64; then
		says stdout '^warn +PMU .*no hardware PMU'
		return
	fi
	says stdout '^ok +counters +7 free'
	says stdout "^ok +read path +direct: .* on $(nproc) CPUs"

	exits 0 pmcctl start hog -e r0,r0,r0,r0,r0,r0 -C 1
	echo 0 >/sys/module/kpmc/parameters/direct
	exits 0 pmcctl doctor
	echo 1 >/sys/module/kpmc/parameters/direct
	says stdout '^warn +counters +1 free on CPU 1'
	says stdout '^warn +read path .*driver path'
	says stdout 'echo 1 > /sys/module/kpmc/parameters/direct'
	exits 0 pmcctl stop hog
	never_says stdout evicted
}

run_tests
