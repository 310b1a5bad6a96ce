# SPDX-License-Identifier: GPL-2.0-only
# Plain text as roff takes it. A dash or a quote must stay one that a shell understands.
function escaped(text) {
	gsub(/\\/, "\\e", text)
	gsub(/-/, "\\-", text)
	gsub(/'/, "\\(aq", text)
	gsub(/"/, "\\(dq", text)
	return text ~ /^\./ ? "\\&" text : text
}
