#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# pmcctl, as its users see it. Needs three CPUs.

# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib.sh"

TICK=pmc_fixture:tick
SCARCE=fixture_cpu/config=0/
FULL=$SCARCE,$SCARCE,$SCARCE,$SCARCE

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

	refuses 1 "unknown event 'cylces': did you mean cycles\?.*pmcctl list" pmcctl stat -e cylces touch "$ran"
	refuses 1 "'node-stores' is not supported.*: " pmcctl start x -e cs,node-stores
	refuses 1 "unknown tracepoint 'sched:nope'" pmcctl start x -e sched:nope
	refuses 1 "unknown tracepoint" pmcctl start x -e ..:sched
	refuses 1 "bad modifier in 'cs:z'" pmcctl start x -e cs:z
	refuses 1 "unknown PMU 'nope'" pmcctl start x -e nope/config=1/
	refuses 1 "unknown term 'event'" pmcctl start x -e fixture_cpu/event=1/
	refuses 1 'bad term' pmcctl start x -e fixture_cpu/config=99999999999999999999/
	refuses 1 'write PMU/term=value' pmcctl start x -e fixture_cpu/config=0
	refuses 1 'never allowed' pmcctl start x -e kprobe/config1=1/
	refuses 1 "has no '}'" pmcctl start x -e '{cs'
	refuses 1 'list is empty' pmcctl start x -e ,
	refuses 1 'at most 16 events' pmcctl start x -e "$FULL,$FULL,$FULL,$FULL,cs"
	refuses 1 'longer than 511' pmcctl start x -e "$(printf %0600d 0)"
	refuses 1 'longer than 127' pmcctl start x -e "cs/name=$(printf %0200d 0)/"
	refuses 1 'did you mean sched:sched_switch' pmcctl start x -e sched:sched_swich
	refuses 1 'did you mean sched:sched_switch' pmcctl start x -e sched_switch
	refuses 1 "unknown event 'a\?\[31mb'" pmcctl start x -e "$(printf 'a\033[31mb')"
	has_pmu || refuses 1 'no hardware PMU.*cpu-clock' pmcctl start x -e cycles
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
	refuses 2 "unknown command 'frob'" pmcctl frob
	refuses 2 "unknown option '-z'" pmcctl stat -z true
	refuses 2 "unknown option '--frob'" pmcctl show --frob
	refuses 2 "value is missing after '-e'" pmcctl stat -e
	refuses 2 'takes one list' pmcctl list --resolve cs faults
	refuses 2 'name is missing' pmcctl stop
	refuses 2 'say what to count' pmcctl start x
	refuses 2 "unexpected argument 'b'" pmcctl show a b
	exits 2 pmcctl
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
	on_intel || never_says stdout 'node-stores|ref-cycles'
	never_says stdout dummy
	if has_pmu; then
		says stdout '^cycles +hardware$'
		says stdout '^(armv8_pmuv3/cpu_cycles|cpu/cpu-cycles)/ +pmu$'
	else
		never_says stdout hardware
		says stdout '^msr/tsc/ +pmu$'
	fi
	events=$(awk '{ printf "%s,", $1 }' "$OUT/stdout")
	exits 0 pmcctl stat -e "$events" true
	never_says stderr 'not supported'
	exits 0 pmcctl list 'PMC_fixture:*'
	equal "$TICK pmc_fixture:visit" "$(awk '{ print $1 }' "$OUT/stdout" | xargs)"
	refuses 1 "nothing like 'zzz'" pmcctl list zzz
}

test_resolving_needs_no_root() {
	exits 0 as_nobody list --resolve ' {R0X1A, l1-DCACHE-load-misses:k}:u, cs,'
	equal 'r0x1a:u type=4 config=0x1a exclude_kernel=1 exclude_hv=1 group=1
L1-dcache-load-misses:ku type=3 config=0x10000 exclude_hv=1 group=1
cs type=1 config=0x3' "$(cat "$OUT/stdout")"
}

test_doctor() {
	local counters=7 raw=r0,r0,r0,r0,r0,r0

	exits 0 pmcctl doctor
	says stdout '^ok +module'
	says stdout '^ok +permissions'
	says stdout '^ok +lockdown +none'
	if ! has_pmu; then
		says stdout '^ok +watchdog'
		says stdout '^warn +PMU .*no hardware PMU'
		return
	fi
	if ! on_arm64; then
		# Intel has 4 and one for cycles, AMD has 6, and the watchdog takes one.
		counters=5 raw=r0,r0,r0,r0,r0
		! on_intel || counters=4 raw=r0,r0,r0,r0
		says stdout '^warn +watchdog .* holds a counter'
		says stdout "^ok +counters +$counters free"
		counters=$((counters + 1))
		echo 0 >/proc/sys/kernel/nmi_watchdog
		trap 'echo 1 >/proc/sys/kernel/nmi_watchdog' EXIT
		exits 0 pmcctl doctor
	fi
	says stdout '^ok +watchdog'
	says stdout "^ok +counters +$counters free"
	says stdout "^ok +read path +direct: .* on $(nproc) CPUs"

	exits 0 pmcctl start hog -e $raw -C 1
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
