#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# pmcctl sample. Needs three CPUs.

# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib.sh"

TICK=pmc_fixture:tick

# samples REGEX: their sum, over the folded stacks that match.
samples() {
	grep -E -- "$1" "$OUT/stdout" | awk '{ n += $NF } END { print n + 0 }'
}

test_a_period_gives_an_exact_number() {
	local event

	for event in $TICK $(! has_pmu || echo r0); do
		exits 0 pmcctl sample -e "$event" -c 100 ./workload tick 5099 0
		says stdout "^50 samples of $event, one every 100$"
		# x86's NMI comes at the end of a block, which may be the jump to a return thunk.
		says stdout '^100.00% +50  ([a-z_]*tick[a-z_.0-9]* +\[pmc_fixture\]|.*_return_thunk .*)$'
		never_says stderr .
	done
}

test_scopes() {
	local work='./workload tick 10 0; ./workload tick 200 1; ./workload tick 3000 2'

	exits 0 pmcctl sample -e $TICK -c 1 --format folded ./workload family 40
	equal 120 "$(samples .)"
	exits 0 pmcctl sample -e $TICK -c 10 -a --format folded sh -c "$work"
	equal 321 "$(samples .)"
	exits 0 pmcctl sample -e $TICK -c 10 -C 0,2 --format csv sh -c "$work"
	says stdout '^[a-z_.0-9]+,\[pmc_fixture\],301,3010,100.00$'

	mkfifo "$OUT/crew"
	./workload crew 1 >"$OUT/crew" &
	read -r crew _ <"$OUT/crew"
	exits 0 pmcctl sample -e $TICK -c 1 --format folded -p "$crew" \
		sh -c "kill -USR1 $crew; while grep -qs 'State:.[RSD]' /proc/$crew/status; do sleep 0.1; done"
	equal 4321 "$(samples .)"
}

# stacks_are_right EVENT PERIOD
stacks_are_right() {
	exits 0 pmcctl sample -e "$1" -c "$2" -g --format folded sh -c "$(play family 2 3)"
	equal $((66 / $2)) \
		"$(samples '^sh;[^;]+;.*;vfs_write_\[k\];calls_write_\[k\];fxc_family_\[k\];')"
	equal $((60 / $2)) "$(samples ';fxc_family_\[k\];fxc_work_\[k\];')"
	never_says stdout 'kpmc|perf_swevent|armpmu|x86_pmu'
}

test_kernel_stacks() {
	stacks_are_right $TICK 1
	if on_arm64; then
		stacks_are_right r0 1
	elif has_pmu; then
		refuses 1 "cannot sample every 'r0': use at least 2" pmcctl sample -e r0 -c 1 true
		stacks_are_right r0 3
	fi
}

# The program has gone before its samples are read.
test_user_symbols() {
	exits 0 pmcctl sample -e faults:u -c 1 sh -c './workload faults 300; ./workload faults 50'
	says stdout "^ *[0-9.]+% +35[0-2]  touch[a-z_.0-9]* +$PWD/workload$"
	says stdout '/ld-linux'
	exits 0 pmcctl sample -e faults:u -c 1 ./workload orphan 300
	says stdout "^ *[0-9.]+% +30[0-2]  touch[a-z_.0-9]* +$PWD/workload$"
}

test_odd_names_stay_text() {
	exits 0 pmcctl sample -e $TICK -c 1 --format folded sh -c \
		"printf 'a;b\033[1m\n\377' >/proc/\$\$/comm; $(play work 1 3)"
	says stdout '^a:b\?\[1m\?\?;[^;]+ 3$'
}

# It can be set only while the kernel may lower it too.
set_max_rate() {
	echo 25 >/proc/sys/kernel/perf_cpu_time_max_percent
	echo "$1" >/proc/sys/kernel/perf_event_max_sample_rate
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
}

test_losses_and_throttling_are_told() {
	local old

	# shellcheck disable=SC2016 # for the inner shell
	exits 0 pmcctl sample -e $TICK -c 1 --buffer 8k --format folded \
		sh -c 'kill -STOP $PPID; ./workload tick 2000 0; kill -CONT $PPID'
	says stderr "^pmcctl: WARNING: $((2000 - $(samples .))) of 2000 samples were lost"

	old=$(cat /proc/sys/kernel/perf_event_max_sample_rate)
	set_max_rate 1
	exits 0 pmcctl sample -e cpu-clock -F 5000 ./workload split 1000
	set_max_rate "$old"
	says stderr 'WARNING: the kernel throttled the event [1-9]'
}

test_defaults_and_status() {
	exits 3 pmcctl sample sh -c 'exit 3'
	says stdout "^[0-9]+ samples of $(has_pmu && echo cycles || echo cpu-clock), at 1000 Hz$"
	exits 1 sh -c 'pmcctl sample -e cs -c 1 sleep 0.01 >/dev/full'
	says stderr 'No space left'
}

test_refusals() {
	local ran="$OUT/ran"

	refuses 1 'could lock the machine up: use at least 10000' pmcctl sample -e cycles -c 1 touch "$ran"
	refuses 1 'use at least 20000' pmcctl sample -e cpu-clock -c 100 touch "$ran"
	refuses 1 'the limit is 50000' pmcctl sample -e cpu-clock -F 1000000 touch "$ran"
	refuses 1 'takes one event' pmcctl sample -e cs,faults touch "$ran"
	refuses 1 'not supported' pmcctl sample -e node-stores touch "$ran"
	refuses 1 'holds from 8 KiB' pmcctl sample -e cs --buffer 1 touch "$ran"
	refuses 2 'choose one' pmcctl sample -c 1 -F 1 true
	refuses 2 'takes a size' pmcctl sample --buffer 1X true
	refuses 2 'has no format trace' pmcctl sample --format trace true
	refuses 2 'give a command' pmcctl sample
	[ ! -e "$ran" ] || fail "the command ran"
}

run_tests
