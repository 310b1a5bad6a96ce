#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# Beside BPF, which also wants a function's one direct call. Needs its JIT.

# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib.sh"

COPY='dd if=/dev/zero of=/dev/null bs=1 count=7'

test_only_the_taken_function_falls_back() {
	exits 0 ./with_fentry write_null pmcctl func write_null read_null -e cs --format json -- \
		sh -c "$COPY; dd if=/dev/null"
	equal 'kretprobe 7' "$(json write_null hook calls)"
	equal 'trampoline 1' "$(json read_null hook calls)"
	says stderr '^fentry saw 7 calls$'
	exits 1 ./with_fentry write_null pmcctl func write_null -e cs --hook trampoline -- true
	says stderr 'a BPF program'
}

# From Linux 7.3 on, x86 jumps to such a program, and does not call it.
test_likewise_with_fexit() {
	export FEXIT=1
	test_only_the_taken_function_falls_back
	# A glob's functions go by their addresses.
	exits 0 ./with_fentry write_null pmcctl func 'write_nul[l]' -e cs --format json -- sh -c "$COPY"
	equal 'kretprobe 7' "$(json write_null hook calls)"
}

test_bpf_can_come_after_a_kretprobe() {
	# shellcheck disable=SC2086 # a command
	exits 0 pmcctl func write_null -e cs --hook kretprobe --format json -- ./with_fentry write_null $COPY
	equal 7 "$(json write_null calls)"
	says stderr '^fentry saw 7 calls$'
}

run_tests
