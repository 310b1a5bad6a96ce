#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# The module for kernels that lack a feature, and from another compiler.

# shellcheck source=selftests/lib/host.sh
. "$(dirname "$(readlink -f "$0")")/../lib/host.sh"
need_packages x86_64 debug llvm
begin_tests

select_arch x86_64
KERNEL_MAKE=(ARCH=x86_64 CROSS_COMPILE="$TRIPLET-" CC="$GUEST_CC")

FRAGMENTS=(probes)

# fill_headers REGEX DIR: of a kernel with every hook, but for the options that match.
fill_headers() {
	wanted_options "${FRAGMENTS[@]}" | grep -vE "^CONFIG_(DEBUG_INFO|BPF|$1)" >"$2/wanted.config"
	configure_kernel "$LINUX_SOURCE" "$2"
	make -C "$LINUX_SOURCE" O="$2/build" "${KERNEL_MAKE[@]}" -j"$JOBS" modules_prepare
}

# With no kernel to link against, every symbol is undefined.
build_without() {
	set -e
	KERNEL_DIR=$CACHE/kernel/headers-$({ wanted_options "${FRAGMENTS[@]}" && echo "$1 ${KERNEL_MAKE[*]}"; } | digest)
	cached "$KERNEL_DIR" "preparing headers" fill_headers "$1"
	MODULE_DIR=$(build_dir "${KERNEL_DIR##*/}")
	make_module KCFLAGS=-Werror KBUILD_MODPOST_WARN=1 >&2
	"$TRIPLET-nm" --undefined-only "$MODULE_DIR/kpmc.ko"
}

# uses_only REGEX FEATURE...: with those options left out, it calls these and no others.
uses_only() {
	(build_without "$1") >"$OUT/stdout" 2>"$OUT/stderr"
	never_says stderr 'objtool:|error:'
	equal "${*:2}" "$(grep -owE 'debugfs_remove|register_(kretprobe|ftrace_direct)|uprobe_register' \
		"$OUT/stdout" | sort | xargs)"
}

test_without_kprobes() {
	uses_only KPROBE debugfs_remove uprobe_register
}

test_without_uprobes() {
	uses_only UPROBE debugfs_remove register_ftrace_direct register_kretprobe
}

test_without_debugfs() {
	uses_only DEBUG_FS register_ftrace_direct register_kretprobe uprobe_register
}

test_without_tracing() {
	uses_only 'FTRACE|FUNCTION|DYNAMIC|.PROBE_EVENTS' debugfs_remove register_kretprobe
}

test_with_frame_pointers() {
	FRAGMENTS=(probes debug-x86_64)
	uses_only NOTHING debugfs_remove register_ftrace_direct register_kretprobe uprobe_register
}

# Ubuntu 22.04 has libbpf 0.5.
test_the_tool_needs_no_newer_libbpf() {
	need_packages tools
	exits 0 make -C "$TOP/tools" -j"$JOBS" O="$(build_dir library)"
	exits 0 nm -D --undefined-only "$(build_dir library)/pmcctl"
	says stdout '@LIBBPF_0\.0\.'
	never_says stdout '@LIBBPF_(0\.[6-9]|[1-9])'
}

test_with_clang() {
	KERNEL_MAKE=(ARCH=x86_64 LLVM=-16)
	uses_only NOTHING debugfs_remove register_ftrace_direct register_kretprobe uprobe_register
}

test_the_rest_works_without_all_three() {
	exits 0 "$TOP/tools/vm/run" --arch x86_64 --kernel bare <<-'END'
		set -e
		echo "taint $(cat /sys/module/kpmc/taint)"
		pmcctl stat -e sched:sched_process_fork -o /dev/stdout -- sh -c '/bin/true; /bin/true; :'
		pmcctl span sched:sched_process_fork sched:sched_process_wait -e cs --workload-only \
			--format csv -o /dev/stdout -- sh -c 'ls; ls; ls; :' | grep fork
		if pmcctl func vfs_read -e cs -- true; then false; fi
		if pmcctl func /usr/local/bin/pmcctl:main -e cs -- true; then false; fi
		pmcctl sample -e cpu-clock -o /dev/null -- ls >/dev/null
	END
	# Unsigned, but not from outside the tree.
	says stdout '^taint E?$'
	says stdout '^ *2 +sched:sched_process_fork'
	says stdout 'sched_process_wait.*,3,'
	says stderr 'pmcctl: .*vfs_read.*CONFIG_KRETPROBES'
	says stderr 'pmcctl: .*main.*CONFIG_UPROBES'
}

run_tests
