# SPDX-License-Identifier: GPL-2.0-only
# From lines of a command and its summary.
{
	name = $1
	sub(/^[a-z]+ +/, "")
	print ".TP\n.BR pmcctl\\-" name " (1)\n" escaped($0)
}
