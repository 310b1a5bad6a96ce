/* SPDX-License-Identifier: GPL-2.0-only */
/* A line on a terminal's standard error while one long system call runs. */
#ifndef PMCCTL_PROFILE_PROGRESS_H
#define PMCCTL_PROFILE_PROGRESS_H

#include <pthread.h>
#include <semaphore.h>

struct progress {
	const char *title;	/* or NULL, where nothing is shown */
	pthread_t thread;
	sem_t finished;
};

/* It shows nothing in the first second. Print nothing else until its end. */
void progress_begin(struct progress *progress, const char *title);
/* Wipes the line, and waits for the thread that wrote it. */
void progress_end(struct progress *progress);

#endif
