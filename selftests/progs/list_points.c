// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: list_points FILE
 *
 * Prints what libupmc makes of every function of a program, for decoder.sh to compare.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "code/exits.h"

static void list_instructions(const struct upmc_binary *binary, const struct upmc_range *range)
{
	static const char *const flows[] = {
		"on", "on", "call", "jump", "conditional", "indirect", "indirect", "return",
		"return", "trap",
	};
	uint8_t *bytes = upmc_binary_read(binary, range);
	struct upmc_instruction insn;

	for (uint64_t at = range->start; bytes && at < range->end; at += insn.size) {
		if (!binary->decode(bytes + (at - range->start), range->end - at, at, &insn)) {
			printf("instruction %" PRIx64 " unknown 0\n", at);
			break;
		}
		printf("instruction %" PRIx64 " %s %" PRIx64 "\n", at, flows[insn.flow],
		       insn.destination);
	}
	free(bytes);
}

static void list_function(const struct upmc_binary *binary, const struct upmc_range *range)
{
	static const char *const kinds[] = { "entry", "return", "jump", "loop", "tail-call" };
	struct upmc_points points = {};
	const char *why;

	list_instructions(binary, range);
	if (upmc_find_points(binary, upmc_binary_offset(binary, range->start), 0, &points, &why))
		printf("refused %" PRIx64 " %s\n", range->start, why);
	for (size_t i = 0; i < points.nr; i++)
		printf("point %" PRIx64 " %s\n", upmc_binary_address(binary, points.all[i].offset),
		       kinds[points.all[i].kind]);
	printf("function %" PRIx64 " %s\n", range->start, points.nr ? "probed" : "not");
	free(points.all);
}

int main(int argc, char **argv)
{
	const struct upmc_ranges *functions;
	struct upmc_binary binary;

	if (argc != 2 || upmc_load_code_libraries() ||
	    upmc_binary_open(&binary, open(argv[1], O_RDONLY | O_CLOEXEC)))
		return EXIT_FAILURE;
	functions = binary.unwound.nr ? &binary.unwound : &binary.symbols;
	for (const struct upmc_range *each = functions->all; each < functions->all + functions->nr;
	     each++)
		if (!upmc_binary_is_plt(&binary, each->start))
			list_function(&binary, each);
	upmc_binary_close(&binary);
	return EXIT_SUCCESS;
}
