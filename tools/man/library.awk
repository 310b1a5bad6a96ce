# SPDX-License-Identifier: GPL-2.0-only
# From the public headers: their declarations as they stand, under their own headings.
function flush() {
	if (nr_lines == 1 && sub(/^\/\* /, "", block) && sub(/ \*\/\n$/, "", block))
		print ".SS " block
	else if (nr_lines)
		printf ".PP\n.EX\n%s.EE\n", block
	block = ""
	nr_lines = 0
}

FNR == 1 {
	count = split(FILENAME, parts, "/")
	print ".SS <" parts[count] ">"
}

/^#pragma GCC visibility/ {
	flush()
	is_inside = /push/
	next
}

!is_inside { next }
/^$/ { flush(); next }

{
	block = block escaped($0) "\n"
	nr_lines++
}
