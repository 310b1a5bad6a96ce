#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# libupmc's reading of every function of some of Debian's programs, against objdump's.

# shellcheck source=selftests/lib/host.sh
. "$(dirname "$(readlink -f "$0")")/../lib/host.sh"
begin_tests

readonly PACKAGES=(libc6 libstdc++6 python3.11-minimal sqlite3 libsqlite3-0)

fetch() {
	unpack_packages "$1" "${PACKAGES[@]}"
}

# agrees_with_objdump ARCH
agrees_with_objdump() {
	local root file functions refused instructions

	select_arch "$1"
	need_packages "$1"
	root=$CACHE/sysroot/$1-decoded-$(echo "${PACKAGES[*]}" | digest)
	cached "$root" "fetching programs to decode" with_apt "$DEB_ARCH" fetch
	for file in "$root"/{lib/*/libc.so.6,usr/lib/*/lib{stdc++.so.6,sqlite3.so.0}} \
		"$root"/usr/bin/{python3.11,sqlite3}; do
		awk -f "$TOP/selftests/libupmc/decoder.awk" <("$TRIPLET-objdump" -dz --no-show-raw-insn "$file") \
			<(./list_points "$file") >"$OUT/found"
		read -r functions refused instructions < <(tail -n 1 "$OUT/found")
		echo "# $1 ${file##*/}: $functions functions, $refused refused, $instructions instructions" >&3
		[[ $(wc -l <"$OUT/found") == 1 ]] || fail "${file##*/}: $(head -n 20 "$OUT/found")"
		((functions > 200 && refused * 100 < functions)) || fail "${file##*/}: too few are probed"
	done
}

test_arm64() {
	agrees_with_objdump arm64
}

# Only an x86 build has the disassembler for x86.
test_the_machines_own() {
	agrees_with_objdump "$(host_arch)"
}

run_tests 3>&1
