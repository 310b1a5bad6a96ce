# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash

# block PAGE HEADING [LANGUAGE]: the first block of code under that heading of the manual.
block() {
	awk -v heading="$2" -v fence="\`\`\`${3:-sh}" '
		inside && /^```/ { exit }
		inside { print }
		/^#+ / && substr($0, index($0, " ") + 1) == heading { found = 1 }
		found && $0 == fence { inside = 1 }' "$TOP/$1" | grep . ||
		die "$1 has no block under '$2'"
}
