/* SPDX-License-Identifier: GPL-2.0-only */
/* What each process has mapped, followed through forks and execs. */
#ifndef PMCCTL_SAMPLE_MAPS_H
#define PMCCTL_SAMPLE_MAPS_H

#include <upmc.h>

struct maps {
	struct upmc_ring *changes;		/* or NULL */
	const struct upmc_record *pending;	/* taken from there, and not yet due */
	uint64_t known_until_ns;		/* when it was last found empty */
	void *processes;			/* a tree, by pid */
	void *files;				/* by path, device and inode */
	uint64_t nr_lost;
};

/* Where an address is. The strings last as long as the spaces. */
struct user_place {
	const char *file;	/* or NULL */
	const char *function;	/* or NULL */
};

/* Works without the changes too, with a note. */
void maps_open(struct maps *maps);
void maps_close(struct maps *maps);
/* Takes in the changes up to that time. */
void maps_advance(struct maps *maps, uint64_t time_ns);
struct user_place maps_find(struct maps *maps, pid_t pid, uint64_t address);

#endif
