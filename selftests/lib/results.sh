# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# From a guest's output to a verdict.

is_expected_skip() {
	local guest test

	while read -r guest test; do
		# shellcheck disable=SC2053 # patterns
		[[ $1 != $guest || $2 != $test ]] || return 0
	done < <(grep -v '^#\|^$' "$TOP/selftests/expected-skips")
	return 1
}

# judge GUEST STATUS PROGRAMS <TAP: a line of "pass|fail|skip NAME" for each test.
judge() {
	local result test

	awk -v programs="$3" -f "$TOP/selftests/lib/judge.awk" | while read -r result test; do
		if [[ $result == skip ]] && ! is_expected_skip "$1" "$test"; then
			echo "fail $test:unexpected-skip"
		else
			echo "$result $test"
		fi
	done
	# A warning, a leak or a hang, even after every test has passed.
	[[ $2 == 0 ]] || echo "fail guest:status-$2"
}

# count RESULT FILE...
count() {
	cat "${@:2}" | grep -c "^$1 " || true
}

# summarize FILE...: succeeds only if something passed and nothing failed.
summarize() {
	local passed failed

	passed=$(count pass "$@")
	failed=$(count fail "$@")
	echo "$passed passed, $failed failed, $(count skip "$@") skipped"
	((passed > 0 && failed == 0))
}
