/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One item of a list, taken apart. */
#ifndef UPMC_EVENTS_ITEM_H
#define UPMC_EVENTS_ITEM_H

#include "common/lexer.h"

#define UPMC_ITEM_SIZE 512

struct upmc_modifiers {
	char letters[16];		/* in perf's letter case, without repeats */
	unsigned int flags;		/* UPMC_EVENT_* */
	unsigned int precise_ip;
	bool weak;
};

struct upmc_item {
	char head[UPMC_ITEM_SIZE];	/* what comes before any slash */
	char terms[UPMC_ITEM_SIZE];	/* and between the two */
	bool has_terms;
	struct upmc_modifiers modifiers;	/* after them; or taken from the head later */
	struct upmc_modifiers group_modifiers;
	bool is_leader;			/* only it takes a group's D and e */
};

int upmc_split_item(const struct kpmc_token *token, struct upmc_item *item);

/* Whether @text holds modifiers and nothing else. */
bool upmc_are_modifiers(const char *text);
/* Ends the head at @colon, which may be NULL, and takes what follows as modifiers. */
int upmc_take_modifiers(struct upmc_item *item, char *colon);
/* The item's own, and its group's. */
struct upmc_modifiers upmc_all_modifiers(const struct upmc_item *item);

#endif
