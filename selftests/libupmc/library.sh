#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# libupmc as a package: built by this machine's compiler, and used as its manual says.

# shellcheck source=selftests/lib/host.sh
. "$(dirname "$(readlink -f "$0")")/../lib/host.sh"
begin_tests

BUILD=$(build_dir library)
HEADERS=("$TOP"/tools/libupmc/include/*.h)
export PKG_CONFIG_PATH=$BUILD
make -s -C "$TOP/tools" O="$BUILD" library

test_it_exports_what_the_headers_declare() {
	nm -D --defined-only "$BUILD/libupmc.so" | awk '$2 != "A" { print $3 }' | sort >"$OUT/exported"
	grep -hoP '^(?!static)[a-z][^(]*?\b\Kupmc_[a-z_]+(?=\()' "${HEADERS[@]}" | sort >"$OUT/declared"
	equal "$(<"$OUT/declared")" "$(sed -n 's/@@UPMC_[0-9.]*$//p' "$OUT/exported" | sort)"
	equal "$(wc -l <"$OUT/declared")" "$(wc -l <"$OUT/exported")"
	exits 0 readelf -d "$BUILD/libupmc.so"
	says stdout 'SONAME.*\[libupmc.so.0\]'
	never_says stdout 'NEEDED.*libpfm'
}

test_the_archive_keeps_to_its_prefixes() {
	exits 0 nm -g --defined-only "$BUILD/libupmc.a"
	never_says stdout ' [A-Z] ([^uk]|.[^p]|..[^m])'
}

test_it_never_prints_exits_or_aborts() {
	exits 0 nm -D --undefined-only "$BUILD/libupmc.so"
	says stdout ' U mmap'
	never_says stdout ' U _*(v?[fd]?printf|f?puts|perror|f?write|exit|abort|assert_fail|stderr)(_chk)?@'
}

# client COMPILER FLAG...: builds and runs a program that asks for the name of a state.
client() {
	local header

	for header in "${HEADERS[@]}"; do
		printf '#include <%s>\n%s\n' "${header##*/}" \
			'int main(void) { return upmc_state_name(UPMC_STATE_OFFLINE)[0]; }' >"$OUT/client.c"
		# shellcheck disable=SC2046 # several words
		exits 0 "$@" -Wall -Wextra -Werror -pedantic "$OUT/client.c" -o "$OUT/client" \
			$(pkg-config ${STATIC:+--static} --cflags --libs upmc)
		LD_LIBRARY_PATH=$BUILD exits "$(printf %d "'o")" "$OUT/client"
	done
}

test_c11_and_cxx_through_pkg_config() {
	equal "$(<"$TOP/VERSION")" "$(pkg-config --modversion upmc)"
	client gcc -std=c11
	exits 0 readelf -d "$OUT/client"
	says stdout 'NEEDED.*libupmc.so.0'
	client g++ -std=c++11 -x c++
	STATIC=1 client gcc -std=c11 -static
}

run_tests
