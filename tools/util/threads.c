// SPDX-License-Identifier: LGPL-2.1-or-later
#include <dirent.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "threads.h"

#define MAX_TRIES 10

struct threads {
	pid_t *tids;
	size_t nr;
};

static int compare(const void *a, const void *b)
{
	return *(const pid_t *)a - *(const pid_t *)b;
}

static int add_process(struct threads *threads, pid_t pid)
{
	const struct dirent *entry;
	char path[32];
	int err = 0;
	DIR *dir;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	dir = opendir(path);
	if (!dir)
		return errno == ENOENT ? -ESRCH : -errno;
	while (!err && (entry = readdir(dir))) {
		pid_t *tids = reallocarray(threads->tids, threads->nr + 1, sizeof(*tids));

		if (!tids) {
			err = -ENOMEM;
			continue;
		}
		threads->tids = tids;
		tids[threads->nr] = (pid_t)strtol(entry->d_name, NULL, 10);
		threads->nr += tids[threads->nr] > 0;
	}
	closedir(dir);
	return err;
}

/* Sorted, with repeats. Without @culprit, a process that has gone is passed over. */
static int list_threads(struct threads *threads, const pid_t *pids, unsigned int nr_pids,
			pid_t *culprit)
{
	threads->nr = 0;
	for (unsigned int i = 0; i < nr_pids; i++) {
		int err = add_process(threads, pids[i]);

		if (err && culprit)
			*culprit = pids[i];
		if (err && (culprit || err != -ESRCH))
			return err;
	}
	if (threads->nr)
		qsort(threads->tids, threads->nr, sizeof(*threads->tids), compare);
	return 0;
}

/* Returns how many were alive, or a negative errno. */
static int attach_all(const struct threads *threads, const struct upmc_attacher *attacher)
{
	int nr = 0;

	for (size_t i = 0; i < threads->nr; i++) {
		int err;

		if (i && threads->tids[i] == threads->tids[i - 1])
			continue;
		err = attacher->attach(threads->tids[i], attacher->data);
		if (err && err != -ESRCH)
			return err;
		nr += !err;
	}
	return nr;
}

static bool has_newcomer(const struct threads *before, const struct threads *after)
{
	for (size_t i = 0; i < after->nr; i++)
		if (!before->nr ||
		    !bsearch(&after->tids[i], before->tids, before->nr, sizeof(pid_t), compare))
			return true;
	return false;
}

int upmc_attach_threads(const pid_t *pids, unsigned int nr_pids,
			const struct upmc_attacher *attacher, pid_t *culprit)
{
	struct threads before = {}, after = {};
	int result = UPMC_THREADS_UNSETTLED;

	for (int try = 0; result == UPMC_THREADS_UNSETTLED && try < MAX_TRIES; try++) {
		if (try)
			attacher->detach_all(attacher->data);
		result = list_threads(&before, pids, nr_pids, culprit) ?:
			 attach_all(&before, attacher);
		if (!result) {
			*culprit = pids[0];
			result = -ESRCH;
		} else if (result > 0) {
			/* If they cannot be listed again, nothing shows that they have settled. */
			result = list_threads(&after, pids, nr_pids, NULL) ||
				 has_newcomer(&before, &after) ? UPMC_THREADS_UNSETTLED : 0;
		}
	}
	free(before.tids);
	free(after.tids);
	return result;
}
