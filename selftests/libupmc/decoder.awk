# SPDX-License-Identifier: GPL-2.0-only
# usage: awk -f decoder.awk OBJDUMP'S-OUTPUT LIST_POINTS'-OUTPUT
# Prints each disagreement, and then the numbers of functions, refusals and instructions.

function flow_of(mnemonic, operand) {
	if (mnemonic ~ /^ret(a[ab])?$/) return "return"
	if (mnemonic ~ /^(call|syscall|int|svc|bl|blr.*)$/) return "call"
	if (mnemonic ~ /^(jmp|b)$/) return operand ~ /^\*/ ? "indirect" : "jump"
	if (mnemonic ~ /^br(a[ab]z?)?$/) return "indirect"
	if (mnemonic ~ /^(j.*|loop.*|xbegin|bc?\..*|[ct]bn?z)$/) return "conditional"
	return mnemonic ~ /^(hlt|int3|ud[012]|brk|udf)$/ ? "trap" : "on"
}

function differs(what) {
	print $2 ": " what
}

# Marks what objdump says that the function's own code leads to from @at.
function reach(at) {
	for (; (at in own) && !(at in reached); at = after[at]) {
		reached[at] = 1
		reaches_all = reaches_all || has_table[at]
		if (flow[at] ~ /jump|conditional/) roots[++nr_roots] = destination[at]
		if (flow[at] !~ /^(on|call|conditional)$/) return
	}
}

FNR == NR {
	if ($1 !~ /^[0-9a-f]+:$/) next
	at = substr($1, 1, length($1) - 1)
	for (i = 2; $i ~ /^(bnd|notrack|repz|addr32|data16|rex\..*|cs|ds)$/ && i < NF; i++) continue
	flow[at] = flow_of($i, $(i + 1))
	# objdump shows fwait as a part of the instruction after it.
	waits[at] = $i ~ /^(fst[cs]w|fstenv|fclex|finit|fsave)$/
	for (last = i + 1; last < NF && $(last + 1) !~ /^</; last++) continue
	if (flow[at] ~ /^(call|jump|conditional)$/ && $(last + 1) ~ /^</ && $(i + 1) !~ /^\*/)
		destination[at] = $last
	else if (flow[at] ~ /^(call|jump|conditional)$/ && $NF ~ /^0x[0-9a-f]+$/)
		destination[at] = substr($NF, 3)
	has_table[at] = flow[at] == "indirect" && $0 !~ /\(%rip\)/
	after[before] = at
	before = at
	next
}

$1 == "instruction" {
	instructions++
	if (!($2 in flow)) {
		if (!waits[previous]) differs("objdump has no instruction there")
	} else if (flow[$2] != $3 || (destination[$2] == "" ? "0" : destination[$2]) != $4 "") {
		differs($3 " to " $4 ", and to objdump " flow[$2] " to " destination[$2])
	}
	if ($3 == "return") returns[$2] = 1
	own[previous = $2] = 1
}

$1 == "point" {
	if (!($2 in flow))
		differs("a breakpoint where objdump has no instruction")
	else if ($3 != "entry" && flow[$2] !~ ($3 == "return" ? "return" : "jump|conditional|indirect"))
		differs("a breakpoint for a " $3 " on what is none")
	delete returns[$2]
}

$1 == "refused" && $0 !~ /a part of a function/ { refused++ }

$1 == "function" {
	functions++
	reaches_all = 0
	for (roots[nr_roots = 1] = $2; nr_roots;) reach(roots[nr_roots--])
	for (at in returns)
		if ($3 == "probed" && (reaches_all || at in reached))
			differs("its return at " at " has no breakpoint")
	split("", returns)
	split("", own)
	split("", reached)
}

END { print functions + 0, refused + 0, instructions + 0 }
