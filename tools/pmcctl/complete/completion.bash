# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For bash-completion. pmcctl itself knows what may come next: see complete.h.

# _pmcctl_command N: completes the line of another program, which starts at words[N].
_pmcctl_command() {
	local i before=''

	# COMP_WORDS is also split at colons and equals signs.
	for ((i = 0; i < $1; i++)); do
		before+=${words[i]}
	done
	for ((i = 0; ${#before}; i++)); do
		before=${before:${#COMP_WORDS[i]}}
	done
	_command_offset "$i"
}

_pmcctl() {
	# shellcheck disable=SC2034 # _init_completion sets them all
	local cur prev words cword kind offset broken

	_init_completion -n := || return
	{
		read -r kind offset
		mapfile -t COMPREPLY < <(sort -u)
	} < <("${1/#\~\//$HOME/}" --complete "${words[@]:1:cword-1}" "$cur" 2>/dev/null)

	case $kind in
	command) _pmcctl_command $((offset + 1)) ;;
	files) cur=${cur#--*=} && _filedir ;;
	words)
		[[ ${COMPREPLY[0]:-} != *: ]] || compopt -o nospace
		# Readline replaces only what follows the last of these.
		broken=${cur%"${cur##*["${COMP_WORDBREAKS//[^:=]/}"]}"}
		COMPREPLY=("${COMPREPLY[@]#"$broken"}")
		;;
	esac
}

complete -F _pmcctl pmcctl
