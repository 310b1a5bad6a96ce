/* SPDX-License-Identifier: GPL-2.0-only */
/* The names on this machine with which a word that is being typed could go on. */
#ifndef PMCCTL_COMPLETE_COMPLETIONS_H
#define PMCCTL_COMPLETE_COMPLETIONS_H

#include "cli/command.h"

struct word {
	const char *text;
	const char *part;	/* the end of the text: what a name must start with */
};

/* Prints the word as @name would complete it, if it would. */
void print_completion(const struct word *word, const char *name);
/* The same for each of @subject that the caller may see. Nothing for a file. */
void complete_subject(struct word word, enum subject subject);

#endif
