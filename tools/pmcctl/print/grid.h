/* SPDX-License-Identifier: GPL-2.0-only */
/* A table of names and numbers that fits the page. */
#ifndef PMCCTL_PRINT_GRID_H
#define PMCCTL_PRINT_GRID_H

#include <stdint.h>
#include <stdio.h>

#define PAGE_WIDTH	100
#define MAX_COLUMNS	12

struct cell {
	char full[32];
	char brief[32];		/* for when the full ones do not fit */
};

struct line {
	char *name;
	struct cell cells[MAX_COLUMNS];
	size_t nr_cells;
};

/* Start with zeroes. The first line is the heading. */
struct grid {
	struct line *lines;
	size_t nr_lines;
};

void grid_line(struct grid *grid, const char *indent, const char *name);
/* These add a cell to the last line. @mark goes before the number. */
void grid_text(struct grid *grid, const char *text);
void grid_number(struct grid *grid, const char *mark, uint64_t value);
/* Prints it, if it has more than a heading, and frees it. */
void grid_flush(struct grid *grid, FILE *out);

#endif
