# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For the tests that run on the build machine. A failure ends the script until it calls
# begin_tests, and from then on only the test that it is in.

# shellcheck source=tools/vm/lib/common.sh
. "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../../tools/vm/lib/common.sh"
need_source

begin_tests() {
	set +eu
	KTAP_HELPERS=$LINUX_SOURCE/tools/testing/selftests/kselftest/ktap_helpers.sh
	# shellcheck source=selftests/lib/lib.sh
	. "$TOP/selftests/lib/lib.sh"
}

# block PAGE HEADING [LANGUAGE]: the first block of code under that heading of the manual.
block() {
	awk -v heading="$2" -v fence="\`\`\`${3:-sh}" '
		inside && /^```/ { exit }
		inside { print }
		/^#+ / && substr($0, index($0, " ") + 1) == heading { found = 1 }
		found && $0 == fence { inside = 1 }' "$TOP/$1" | grep . ||
		die "$1 has no block under '$2'"
}
