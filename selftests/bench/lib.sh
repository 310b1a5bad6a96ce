# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# In a guest: what something adds to call_bench.ko's figures. RULER is the events
# that those are in, and BATCH the calls between two readings.

: "${RULER:=instructions}" "${BATCH:=1}"

# Of the last gauge: the middle reading of each event, for one call.
middle() {
	local column

	for column in $(seq "$(head -n 1 /tmp/readings | wc -w)"); do
		cut -d' ' -f"$column" /tmp/readings | sort -n | sed -n 3p
	done | awk -v batch="$BATCH" '{ printf "%f ", $1 / batch } END { print "" }'
}

# load_bench PARAMETER...: and notes what those are with nothing attached.
load_bench() {
	local parameter

	taskset -p 1 $$ >/dev/null
	insmod call_bench.ko events="$RULER" batch="$BATCH"
	for parameter; do
		./gauge "$parameter"
		middle >"/tmp/idle_$parameter"
	done
}

# excess PARAMETER [SHARES]: of the last gauge, for each event.
excess() {
	middle | cat "/tmp/idle_$1" - | awk -v shares="${2:-1}" '
		NR == 1 { split($0, idle) }
		NR == 2 { for (i = 1; i <= NF; i++) printf (i > 2 ? "%.2f " : "%.0f "), ($i - idle[i]) / shares }'
}

# added PARAMETER WORDS [SHARES]
added() {
	./gauge "$1"
	printf '%7s %s\n' "$(excess "$1" "${3:-1}")" "$2"
}

# profiled PARAMETER WORDS PMCCTL-ARGUMENT...
profiled() {
	local parameter="$1" words="$2"

	shift 2
	pmcctl "$@" --name bench 2>/tmp/stderr || { cat /tmp/stderr >&2 && exit 1; }
	added "$parameter" "$words"
	pmcctl stop bench >/dev/null 2>&1
}
