#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# A task inside a trampoline holds kpmc_trampoline and lets go of it, and never holds kpmc.
# Not for a built-in kpmc.

# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib.sh"

TICK=pmc_fixture:tick

references() {
	cat /sys/module/kpmc_trampoline/refcnt
}

test_sleepers_hold_the_module() {
	local before

	before=$(references)
	exits 0 pmcctl func fxc_wait -e $TICK -- sh -c "$(play add_sleeper 3)"
	equal $((before + 1)) "$(references)"
	sh -c "$(play wake_sleepers 1)"
	equal "$before" "$(references)"
}

test_the_dead_do_not() {
	local before

	before=$(references)
	exits 0 pmcctl func fxc_die fxc_work do_exit do_group_exit -e $TICK --format json -- \
		sh -c "$(play spawn_mortal 3); /bin/true; /bin/true"
	equal 'trampoline 3' "$(json fxc_die hook discarded_because/exited)"
	equal "$before" "$(references)"

	# It is inside when the profile stops, and goes from there straight to its death.
	exits 0 pmcctl func fxc_doomed -e $TICK --name doomed
	sh -c "$(play add_doomed 2)"
	exits 0 pmcctl stop doomed
	equal $((before + 1)) "$(references)"
	sh -c "$(play wake_sleepers 1)"
	# A thread is seen to stop a little before it is dead.
	for _ in $(seq 50); do [ "$(references)" = "$before" ] || sleep 0.1; done
	equal "$before" "$(references)"
}

load_all() {
	exits 0 sh -ec 'cd /work; insmod kpmc.ko events=; insmod pmc_fixture.ko; insmod pmc_calls.ko'
}

# Processes keep entering, sleeping and dying in these, all through the stop and the rmmod.
test_unloading_races_with_calls() {
	local busy

	exits 0 rmmod pmc_calls pmc_fixture
	: >"$OUT/go"
	for busy in '/bin/true' 'sleep 0.01' ': </dev/null'; do
		sh -c "while [ -e $OUT/go ]; do $busy; done" &
	done
	trap 'rm "$OUT/go"; wait' EXIT
	for _ in 1 2 3 4; do
		exits 0 pmcctl func do_exit do_sys_openat2 do_nanosleep kernel_clone -e cs -d 0.3 \
			--hook trampoline
		says stdout '^do_sys_openat2 +[1-9]'
		exits 0 rmmod kpmc
		exits 0 insmod /work/kpmc.ko events=
	done
	rmmod kpmc
	load_all
}

# Its call returns while there is no kpmc, or a later one that profiles the same function.
test_a_sleeper_outlives_kpmc() {
	local sleeper reload held

	exits 0 rmmod pmc_calls pmc_fixture
	mkfifo "$OUT/pipe"
	for reload in false true; do
		held=$(references)
		exits 0 pmcctl func '*fifo_open' -e cs --name sleepy --hook trampoline
		cat "$OUT/pipe" >"$OUT/got" &
		sleeper=$!
		until grep -q fifo_open /proc/$sleeper/stack; do sleep 0.1; done
		exits 0 rmmod kpmc
		exits 1 rmmod kpmc_trampoline
		if $reload; then
			exits 0 insmod /work/kpmc.ko events=
			exits 0 pmcctl func '*fifo_open' -e cs --name later --hook trampoline
		fi
		echo "$reload" >"$OUT/pipe"
		wait $sleeper
		equal "$reload" "$(cat "$OUT/got")"
		if $reload; then
			exits 0 pmcctl stop later --format json
			equal '1 1' "$(json fifo_open entries calls)"
		else
			exits 0 insmod /work/kpmc.ko events=
		fi
		equal "$held" "$(references)"
	done
	rmmod kpmc
	load_all
}

# This one comes last, because kernel threads stay in the trampoline.
test_unloading_after_the_scheduler_was_profiled() {
	exits 0 rmmod pmc_calls pmc_fixture
	exits 0 pmcctl func schedule -e cs -d 1 --format json
	equal trampoline "$(json schedule hook)"
	[ "$(json schedule discarded_because/stopped)" -gt 0 ] || fail "nobody was left inside"
	never_says stderr WARNING
	exits 0 rmmod kpmc

	exits 0 insmod /work/kpmc.ko events= trampolines=0
	exits 0 pmcctl func vfs_read -e cs -- true
	says stdout '^hook: kretprobe$'
	exits 0 pmcctl doctor
	says stdout 'without trampolines=0'
	rmmod kpmc
	load_all
}

run_tests
