#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# The sample modules measure what they say they do.

# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib.sh"

test_kprobe_sample() {
	exits 0 insmod /work/kpmc_kprobe_sample.ko func=read_zero events=page-faults,cpu-clock
	./workload zero 100 0
	./workload zero 50 0
	exits 0 pmcctl show kprobe_sample
	refuses 1 'belongs to a kernel module' pmcctl stop kprobe_sample
	exits 1 rmmod kpmc
	exits 0 rmmod kpmc_kprobe_sample
	exits 0 dmesg -c
	says stdout 'read_zero: 2 calls measured, 0 not$'
	says stdout 'page-faults: 150 in all, 75 per call$'
	says stdout 'the kprobe read page-faults 2 times, last as [1-9]'
	refuses 1 'no set named' pmcctl show kprobe_sample
}

test_kprobe_sample_defaults() {
	exits 0 insmod /work/kpmc_kprobe_sample.ko
	cat /proc/uptime
	exits 0 rmmod kpmc_kprobe_sample
	exits 0 dmesg -c
	says stdout "$(has_pmu && echo cycles || echo cpu-clock): [1-9][0-9]* in all"
}

test_uprobe_sample() {
	exits 0 insmod /work/kpmc_uprobe_sample.ko path="$PWD/workload" \
		offset="$(./workload offset)" event=page-faults
	./workload marks 123 0
	exits 0 rmmod kpmc_uprobe_sample
	exits 0 dmesg -c
	equal '3 123' "$(awk '/page-faults is at/ { n++; step = $NF - last; last = $NF }
		END { print n, step }' "$OUT/stdout")"
}

test_sampler_sample() {
	exits 0 insmod /work/kpmc_sampler_sample.ko event=page-faults:u period=100 other=page-faults
	./workload faults 5000 0
	exits 0 rmmod kpmc_sampler_sample
	exits 0 dmesg -c
	says stdout 'page-faults:u: (5[0-9]) samples, \1 in user mode, throttled 0 times$'
	says stdout 'page-faults was read 5[0-9] times, last as [1-9]'
}

test_driver_sample() {
	local reads='dd if=/dev/mydrv of=/dev/null count=128'

	exits 0 insmod /work/mydrv.ko
	exits 0 pmcctl func mydrv_read -e cs --format json -- sh -c "$reads"
	equal 128 "$(json mydrv_read calls)"
	[ "$(json mydrv_read disturbed)" -ge 2 ] || fail "two reads did not sleep"
	exits 0 pmcctl region mydrv.fill -e cs --format json -- sh -c "$reads"
	equal 128 "$(json mydrv.fill calls)"
	exits 0 rmmod mydrv
}

test_failed_loads_leave_nothing() {
	! insmod /work/kpmc_kprobe_sample.ko func=no_such_function || fail "it loaded"
	! insmod /work/kpmc_kprobe_sample.ko events=cylces || fail "it loaded"
	! insmod /work/kpmc_uprobe_sample.ko path=/nowhere offset=4 || fail "it loaded"
	exits 0 dmesg -c
	says stdout 'cannot probe no_such_function'
	says stdout 'set "kprobe_sample": unknown event "cylces"'
	exits 0 pmcctl show
	never_says stdout _sample
}

run_tests
