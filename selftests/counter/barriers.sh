#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# An emulator runs everything in order, so only the code can show that a read is ordered.

# shellcheck source=selftests/lib/host.sh
. "$(dirname "$(readlink -f "$0")")/../lib/host.sh"
begin_tests

# always_after ARCH BARRIER READ: in the module and in the library.
always_after() {
	local file

	select_arch "$1"
	need_packages "$1"
	need_kernel 6.12
	build_module
	build_tools
	for file in "$MODULE_DIR/kpmc.ko" "$TOOLS_DIR/libupmc.a"; do
		equal "$2" "$("$TRIPLET-objdump" -d --no-show-raw-insn "$file" |
			awk -v read="$3" '$0 ~ read { print last } { last = $2 }' | sort -u)"
	done
}

test_arm64() {
	always_after arm64 isb 'mrs.*(pmevcntr|pmccntr|s3_3_c9_c4_0)'
}

test_x86_64() {
	always_after x86_64 lfence '\trdpmc'
}

run_tests
