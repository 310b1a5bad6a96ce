# SPDX-License-Identifier: GPL-2.0-only
# From the few forms of reStructuredText that kernel-doc writes.
function end_code() {
	if (in_code)
		print "```\n"
	in_code = 0
}

/^\.\. container::/ { next }

sub(/^\.\. c:function:: /, "") {
	sub(/ \(/, "(")
	sub(/\* /, "*")
	match($0, /kpmc_[a-z_]*\(/)
	print "\n## " substr($0, RSTART, RLENGTH - 1) "\n\n```c\n" $0 "\n```"
	next
}

sub(/^\.\. c:struct:: /, "\n## struct ") {
	print
	next
}

/^ *\*\*Definition\*\*::/ {
	getline
	print "```c"
	in_code = 1
	next
}

in_code && /^ *$/ { end_code(); next }
in_code { print substr($0, 5); next }

{
	is_item = /^  ``[^`]*``$/
	continues = /^    /
	sub(/^ +/, "")
	gsub(/``/, "`")
	gsub(/\\\*/, "*")
	while (match($0, /:c:type:`[^<`]*<[^>]*>`/)) {
		name = substr($0, RSTART + 9, RLENGTH - 9)
		sub(/ *<.*/, "", name)
		$0 = substr($0, 1, RSTART - 1) "`" name "`" substr($0, RSTART + RLENGTH)
	}
	if (/^\* /)
		gsub(/  +/, " ")
}

/^\*\*(Parameters|Members|Description)\*\*$/ { print ""; next }

/^\*\*(Context|Return)\*\*$/ {
	printf "\n%s: ", $0
	getline
	next
}

is_item {
	printf "- %s: ", $0
	in_list = 1
	next
}

/^$/ && in_list { in_list = 0; next }
{ print }
