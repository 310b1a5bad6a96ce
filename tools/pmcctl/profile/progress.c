// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <time.h>

#include "print/message.h"
#include "progress.h"

#define WIPE_LINE "\r\033[K"

static void *count_seconds(void *data)
{
	struct progress *progress = data;
	unsigned int seconds = 0;
	struct timespec next;

	clock_gettime(CLOCK_MONOTONIC, &next);
	for (next.tv_sec++; sem_clockwait(&progress->finished, CLOCK_MONOTONIC, &next);
	     next.tv_sec++)
		fprintf(stderr, WIPE_LINE "pmcctl: %s: %u s", progress->title, ++seconds);
	if (seconds)
		fputs(WIPE_LINE, stderr);
	return NULL;
}

void progress_begin(struct progress *progress, const char *title)
{
	sigset_t all, before;

	progress->title = is_screen(stderr) ? title : NULL;
	if (!progress->title)
		return;
	sem_init(&progress->finished, 0, 0);
	/* The new thread blocks every signal, because the main thread waits for them. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (pthread_create(&progress->thread, NULL, count_seconds, progress))
		progress->title = NULL;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void progress_end(struct progress *progress)
{
	if (!progress->title)
		return;
	sem_post(&progress->finished);
	pthread_join(progress->thread, NULL);
	sem_destroy(&progress->finished);
}
