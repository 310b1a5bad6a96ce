#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# pmcctl stat against perf stat, in the same guest, under --icount.

# shellcheck source=selftests/lib/lib.sh
. "$(dirname "$0")/lib.sh"

# agree COUNT EVENT ARGUMENT...
agree() {
	local truth="$1" event="$2" tool

	shift 2
	for tool in perf pmcctl; do
		exits 0 "$tool" stat -e "$event" "$@"
		equal "$truth" "$(count_of stderr "$event")"
	done
}

test_ticks_of_a_command() {
	agree 3333 r0 ./workload family 1111
	agree 3333 pmc_fixture:tick ./workload family 1111
}

test_ticks_on_all_cpus() {
	agree 777 r0 -a ./workload tick 777
}

# The first instruction's fetch faults, and the x86 guests' PMU does not count such a one.
test_user_instructions() {
	agree "$(on_arm64 && echo 2004 || echo 2003)" instructions:u ./spin
}

test_page_faults() {
	echo 0 >/proc/sys/kernel/randomize_va_space
	exits 0 perf stat -e page-faults:u ./spin
	agree "$(count_of stderr page-faults:u)" page-faults:u ./spin
}

# The kernel's share depends on where timer ticks and the scheduler fall.
test_all_instructions_within_one_percent() {
	local theirs ours

	exits 0 perf stat -e instructions dd if=/dev/zero of=/dev/null bs=4k count=20000
	theirs=$(count_of stderr instructions)
	exits 0 pmcctl stat -e instructions dd if=/dev/zero of=/dev/null bs=4k count=20000
	ours=$(count_of stderr instructions)
	[ $((ours * 100 > theirs * 99 && ours * 100 < theirs * 101)) = 1 ] ||
		fail "perf counted $theirs, and pmcctl $ours"
}

# Of each attribute that perf tries first: "type=N config=0xN" and the flags that it shows.
perfs_encoding() {
	perf stat -vv -a -e "$1" true 2>&1 | awk -v wanted="$2" -v guest="$3" '
		/^perf_event_attr:/ { type = 0; config = "0x0"; flags = "" }
		$1 == "type" { type = $2 }
		$1 == "config" { config = $2 }
		/config1 }/ { flags = flags " config1=" $NF }
		$1 ~ /^(pinned|exclusive|precise_ip|exclude_.*)$/ && (guest || $1 != "exclude_guest") {
			flags = flags " " $1 "=" $2
		}
		/^sys_perf_event_open:/ && n++ < wanted { print "type=" type, "config=" config flags }'
}

sorted() {
	while read -r line; do
		echo "$line" | tr ' ' '\n' | sort | xargs
	done
}

# same_as_perf OURS [PERFS]: perf prints an encoding even if it cannot count it.
same_as_perf() {
	local ours guest=''

	exits 0 pmcctl list --resolve "$1"
	ours=$(cut -d' ' -f2- "$OUT/stdout" | sed -E 's/ (group|cpumask)=[^ ]*//g' | sorted)
	case $1 in *:*[GH]*) guest=1 ;; esac
	echo "$1"
	equal "$(perfs_encoding "${2:-$1}" "$(wc -l <"$OUT/stdout")" "$guest" | sorted)" "$ours"
}

test_generic_names_mean_what_they_do_to_perf() {
	local name

	for name in cycles cpu-cycles instructions cache-references cache-misses branches \
		branch-instructions branch-misses bus-cycles stalled-cycles-frontend \
		idle-cycles-frontend stalled-cycles-backend idle-cycles-backend ref-cycles cpu-clock \
		task-clock faults page-faults cs context-switches migrations cpu-migrations \
		minor-faults major-faults alignment-faults emulation-faults cgroup-switches dummy \
		bpf-output r1a rFFFF; do
		same_as_perf $name
	done
}

test_cache_names_mean_what_they_do_to_perf() {
	local name

	for name in L1-dcache-loads L1-dcache-load-misses L1-dcache-prefetches l1d-store-miss \
		L1-data-write L1-icache-loads l1-i-speculative-read-misses LLC-stores L2-misses \
		dTLB-prefetch-misses Data-TLB-refs iTLB-load-misses i-tlb-access branch-loads \
		btb-load-misses node-store-misses node-misses-store; do
		same_as_perf $name
	done
}

test_terms_modifiers_and_groups_mean_what_they_do_to_perf() {
	local name pmu=armv8_pmuv3 alias=inst_retired bit=long

	on_arm64 || pmu=cpu alias=cpu/instructions/ bit=edge
	for name in cycles:u cycles:k cycles:h cycles:uk cycles:G cycles:H cycles:uGH cycles:D \
		cycles:e cycles:I cycles:ppp r11:kp sched:sched_switch sched:sched_switch:k \
		'sched:sched_wakeup_n*' $alias $pmu/event=0x8/ $pmu/event=17,$bit/u \
		$pmu/config=0x11,config1=1/k $pmu/event=010/ $pmu/r11/ cycles/name=c/k \
		software/config=3/ fixture_shared/config=1/ '{cycles,instructions}' '{cycles:k,cs}:u' \
		'{r8,r11}:D' cycles,faults:u \
		$(! on_arm64 || echo inst_retired:u $pmu/inst_retired/ $pmu/cpu_cycles,long=1,name=x/); do
		same_as_perf "$name"
	done
}

test_what_perf_rejects_for_no_reason() {
	same_as_perf CYCLES:U cycles:u
	same_as_perf l1-dcache-load-misses L1-dcache-load-misses
	same_as_perf r0x8 r8
	same_as_perf ' cycles , cs,' cycles,cs
	! on_arm64 || same_as_perf cpu/event=0x8/ armv8_pmuv3/event=0x8/
}

# All but the times and the metrics' values.
test_columns_are_perfs() {
	local options tool

	for options in '-x,' '-x; -r 2' '-x, -a -A -I 9000' -j '-j -r 2' '-j -a -A -I 9000'; do
		for tool in perf pmcctl; do
			# shellcheck disable=SC2086 # several words
			exits 0 $tool stat $options -e r0,node-stores ./workload tick 123
			sed -E 's/ //g; s/[0-9]+\.[0-9]{9}/TIME/; s/([,;:])[0-9]{5,},/\1NS,/; s/;[0-9]{5,};/;NS;/
				s/\(null\)//' "$OUT/stderr" >"$OUT/$tool"
		done
		equal "$(cat "$OUT/perf")" "$(cat "$OUT/pmcctl")"
	done
}

run_tests
