# SPDX-License-Identifier: GPL-2.0-only
# Reads run_kselftest.sh's output, whose own status says nothing, and prints
# "pass", "fail" or "skip" and a name for every test. Set programs to those that
# had to run.

function verdict(line) {
	return line ~ /^not ok/ ? "fail" : line ~ /# (SKIP|XFAIL|XPASS|TODO)/ ? "skip" : "pass"
}

/^# selftests: / {
	program = $4
	planned = -1
	seen = failed = 0
}

/^# 1\.\.[0-9]+$/ {
	planned = substr($2, 4) + 0
}

/^# (not )?ok [0-9]+ / {
	result = verdict(substr($0, 3))
	print result, program ":" ($2 == "not" ? $5 : $4)
	seen++
	failed += (result == "fail")
}

/^(not )?ok [0-9]+ selftests: / {
	ended[program] = 1
	if (!seen || seen != planned)
		print "fail", program ":ran-" seen "-of-" (planned < 0 ? "no-plan" : planned)
	else if (verdict($0) != "pass" && !failed)
		print "fail", program ":exit-status"
}

END {
	for (i = split(programs, wanted); i > 0; i--)
		if (!(wanted[i] in ended))
			print "fail", wanted[i] ":missing"
}
