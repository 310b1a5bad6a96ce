// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Every instruction has four bytes, and the branches are a closed group of encodings.
 * So no disassembler is needed, and none can be too old for a new extension.
 */
#include <string.h>

#include "instruction.h"

#define WORD	4
#define SP	31

static uint32_t bits(uint32_t word, unsigned int low, unsigned int nr)
{
	return (word >> low) & ((1U << nr) - 1);
}

static int64_t signed_bits(uint32_t word, unsigned int low, unsigned int nr)
{
	return (int64_t)bits(word, low, nr) - ((int64_t)bits(word, low + nr - 1, 1) << nr);
}

/* br, blr, ret and their forms with pointer authentication. */
static enum upmc_flow register_branch(uint32_t word)
{
	switch (bits(word, 21, 3)) {
	case 0:
		return UPMC_FLOW_INDIRECT;
	case 1:
		return UPMC_FLOW_CALL;
	case 2:
		return bits(word, 11, 1) ? UPMC_FLOW_SIGNED_RETURN : UPMC_FLOW_RETURN;
	default:
		return UPMC_FLOW_TRAP;
	}
}

static void decode_flow(uint32_t word, uint64_t address, struct upmc_instruction *insn)
{
	if ((word & 0x7c000000) == 0x14000000) {		/* b, bl */
		insn->flow = bits(word, 31, 1) ? UPMC_FLOW_CALL : UPMC_FLOW_JUMP;
		insn->destination = address + WORD * signed_bits(word, 0, 26);
	} else if ((word & 0xff000000) == 0x54000000 ||		/* b.cond, bc.cond */
		   (word & 0x7e000000) == 0x34000000) {		/* cbz, cbnz */
		insn->flow = UPMC_FLOW_CONDITIONAL;
		insn->destination = address + WORD * signed_bits(word, 5, 19);
	} else if ((word & 0x7e000000) == 0x36000000) {		/* tbz, tbnz */
		insn->flow = UPMC_FLOW_CONDITIONAL;
		insn->destination = address + WORD * signed_bits(word, 5, 14);
	} else if ((word & 0xfe000000) == 0xd6000000) {
		insn->flow = register_branch(word);
	} else if ((word & 0xffe0001f) == 0xd4000001) {		/* svc */
		insn->flow = UPMC_FLOW_CALL;
	} else if ((word & 0xff000000) == 0xd4000000 || !bits(word, 16, 16)) {	/* brk, udf */
		insn->flow = UPMC_FLOW_TRAP;
	} else if (word == 0xd503201f) {
		insn->flow = UPMC_FLOW_NOP;
	}
}

/* adrp gives only a page, and the instruction after it usually adds the rest. */
static void decode_address(uint32_t word, uint32_t next, uint64_t address,
			   struct upmc_instruction *insn)
{
	int64_t distance = 4 * signed_bits(word, 5, 19) + bits(word, 29, 2);
	uint64_t page = (address & ~0xfffULL) + distance * 0x1000;

	insn->result = 1 + bits(word, 0, 5);
	if (!bits(word, 31, 1)) {
		insn->taken = address + distance;
	} else if (bits(next, 5, 5) != bits(word, 0, 5)) {
		return;
	} else if ((next & 0xffc00000) == 0x91000000) {		/* add */
		insn->taken = page + bits(next, 10, 12);
		insn->result = 1 + bits(next, 0, 5);
	} else if ((next & 0xffc00000) == 0xf9400000) {		/* ldr */
		insn->accessed = page + sizeof(uint64_t) * bits(next, 10, 12);
		insn->accessed_size = sizeof(uint64_t);
	}
}

static int64_t popped_by(uint32_t word)
{
	if (bits(word, 5, 5) != SP)
		return 0;
	if ((word & 0xff80001f) == 0x9100001f)			/* add sp, sp, #n */
		return (int64_t)bits(word, 10, 12) << (12 * bits(word, 22, 1));
	if ((word & 0xffc00000) == 0xa8c00000 ||		/* ldp x, x, [sp], #n */
	    (word & 0xffc00000) == 0x6cc00000)			/* ldp d, d, [sp], #n */
		return 8 * signed_bits(word, 15, 7);
	if ((word & 0xfbe00c00) == 0xf8400400)			/* ldr x or d, [sp], #n */
		return signed_bits(word, 12, 9);
	return 0;
}

bool upmc_decode_arm64(const uint8_t *bytes, size_t size, uint64_t address,
		       struct upmc_instruction *insn)
{
	uint32_t words[2] = {}, word;

	if (size < WORD || address % WORD)
		return false;
	memcpy(words, bytes, size < sizeof(words) ? WORD : sizeof(words));
	word = words[0];
	/* Branches from Armv9.6 on, which uprobes would step out of line: retaasppc and cb. */
	if ((word & 0xff000000) == 0x55000000 || (word & 0x7e000000) == 0x74000000)
		return false;
	*insn = (struct upmc_instruction){ .size = WORD };
	decode_flow(word, address, insn);
	if ((word & 0x1f000000) == 0x10000000) {
		decode_address(word, words[1], address, insn);
	} else if ((word & 0x3b000000) == 0x18000000) {		/* ldr of a literal */
		unsigned int width = bits(word, 30, 2);
		bool is_signed = width == 2 && !bits(word, 26, 1);

		if (width != 3) {
			insn->accessed = address + WORD * signed_bits(word, 5, 19);
			insn->accessed_size = is_signed ? WORD : WORD << width;
		}
	} else if ((word & 0x0a000000) == 0x08000000) {		/* any other load or store */
		insn->bases[0] = 1 + bits(word, 5, 5);
	}
	if (popped_by(word) > 0)
		insn->popped = (unsigned int)popped_by(word);
	return true;
}
