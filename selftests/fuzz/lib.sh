# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Building and starting the fuzzers. Source it after tools/vm/lib/common.sh.

readonly FUZZ_SOURCE=$TOP/selftests/fuzz
FUZZ_BUILD=$(build_dir fuzz)

all_fuzzers() {
	basename -s _fuzz.c "$FUZZ_SOURCE"/*_fuzz.c
}

# build_fuzzers NAME...
build_fuzzers() {
	local programs=("${@/%/_fuzz}")

	need_packages tools fuzz
	locked "$FUZZ_BUILD" step "building the fuzzers" make -s -j"${PMC_FUZZ_JOBS:-$JOBS}" \
		-C "$TOP/tools" -f ../selftests/fuzz/Makefile O="$FUZZ_BUILD" \
		"${programs[@]/#/$FUZZ_BUILD/}"
}

# kept_inputs NAME: its seeds, and what it has found.
kept_inputs() {
	[[ $1 != elf ]] || echo "$FUZZ_BUILD/testlib.so"
	[[ $1 != saved ]] || echo "$TOP/selftests/pmcctl/saved/first.json"
	find "$FUZZ_SOURCE/inputs" -path "$FUZZ_SOURCE/inputs/$1/*" | sort
}

# fuzzer NAME ARGUMENT...
fuzzer() {
	# clang 14's ASan cannot start where the kernel randomises 32 bits of addresses.
	UBSAN_OPTIONS=print_stacktrace=1 setarch -R "$FUZZ_BUILD/$1_fuzz" -timeout=20 "${@:2}"
}
