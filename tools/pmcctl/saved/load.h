/* SPDX-License-Identifier: GPL-2.0-only */
/* Result files. Reading one needs neither the module nor root. */
#ifndef PMCCTL_SAVED_LOAD_H
#define PMCCTL_SAVED_LOAD_H

#include "model/results.h"
#include "model/stat_view.h"

#define MAX_SAVED_MIB 128

struct saved_view {
	bool is_stat;
	bool has_histograms;
	struct results results;
	struct stat_view stat;
};

/* A file has several views if it was written with -I. */
struct saved {
	const char *path;
	struct saved_view *views;
	size_t nr_views;
};

/* "-" is standard input. Complains, and returns an exit status. Free it either way. */
int load_saved(struct saved *saved, const char *path);
void free_saved(struct saved *saved);

#endif
