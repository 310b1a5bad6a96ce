#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# The manual's recipe for gating a patch, on a driver in a repository of its own.

# shellcheck source=tools/vm/lib/common.sh
. "$(dirname "$(readlink -f "$0")")/../../tools/vm/lib/common.sh"
# shellcheck source=selftests/lib/blocks.sh
. "$TOP/selftests/lib/blocks.sh"
need_packages tools bootstrap
need_source
set +eu
KTAP_HELPERS=$LINUX_SOURCE/tools/testing/selftests/kselftest/ktap_helpers.sh
# shellcheck source=selftests/lib/lib.sh
. "$TOP/selftests/lib/lib.sh"

test_a_slower_driver_fails_the_gate() {
	local commit=(git -c user.name=test -c user.email=test commit -qam change)

	mkdir -p "$OUT/project/driver"
	cd "$OUT/project" || fail "no directory"
	cp "$TOP/samples/mydrv.c" driver
	block docs/kernel-api.md Building make >driver/Kbuild
	git init -q && git add . && "${commit[@]}" && git update-ref refs/remotes/origin/main HEAD
	sed -i 's/^\tprandom_bytes_state.*/&\n&/' driver/mydrv.c
	"${commit[@]}"
	ln -s "$TOP" pmc
	exits 1 sh -ec "$(block docs/comparing.md 'Gating a patch in CI')"
	says stdout '^mydrv_read +instructions .*\+[5-9][0-9]\.[0-9]+% REGRESSION$'
}

run_tests
