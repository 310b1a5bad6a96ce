/* SPDX-License-Identifier: GPL-2.0-only */
/* The symbols of the kernel or of one file, and choosing functions among them. */
#ifndef PMCCTL_SYMBOLS_SYMBOLS_H
#define PMCCTL_SYMBOLS_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct symbol {
	const char *name;
	const char *module;	/* empty in the kernel proper, and in a file */
	uint64_t address;	/* 0 if the kernel hides it; in a file, the offset */
	const char *unfit;	/* why it cannot be probed, after "it is"; or NULL */
	uint32_t size;		/* or 0, if that is not known */
	bool is_data;
	bool chosen;
	bool required;		/* chosen by its name, and not by a glob */
};

struct symbols {
	struct symbol *all;
	size_t nr;
	char *path;		/* NULL for the kernel */
	int fd;
	bool stripped;		/* only the exported functions are known */
	void *storage;		/* the kernel's text, with the names; or a file's Elf */
};

#define for_each_symbol(symbols, each)			\
	for (struct symbol *(each) = (symbols)->all;	\
	     (each) && (each) < (symbols)->all + (symbols)->nr; (each)++)

/* These complain, and return an exit status. */
int load_kernel_symbols(struct symbols *symbols);
/* This takes over @fd, which may be the -1 of an open() that has just failed. */
int load_file_symbols(struct symbols *symbols, const char *path, int fd);
/* For naming addresses: with the data that bounds functions, and code made at run time. */
int load_kernel_code(struct symbols *symbols);
/* Likewise. It says nothing of a file that is not of use, and does not keep @fd. */
void load_file_code(struct symbols *symbols, int fd);
void free_kernel_symbols(struct symbols *symbols);
void free_file_symbols(struct symbols *symbols);

/*
 * Unchooses what the kernel's own lists rule out, as far as those can be read, and
 * returns how many. That is slow, and attaching finds out anyway.
 */
size_t drop_forbidden(struct symbols *symbols);

int open_file(const char *path);
bool is_same_file(int fd, int other);

void add_symbol(struct symbols *symbols, struct symbol symbol);
bool is_glob(const char *pattern);
/* The length of a name without a compiler's suffix such as ".isra.0". */
size_t bare_length(const char *name);
bool is_cold_part(const char *name);
/* How many symbols have this one's name and module; and in @place, which of them it is, from 1. */
unsigned int count_namesakes(const struct symbols *symbols, const struct symbol *symbol,
			     unsigned int *place);

/*
 * Marks what @pattern names as chosen: a glob, or a name with an optional "#N".
 * @module is a name, a glob or NULL. Functions that a glob cannot have are
 * added to @nr_skipped. Complains, and returns an exit status.
 */
int choose_symbols(struct symbols *symbols, const char *module, const char *pattern,
		   size_t *nr_skipped);

#endif
