// SPDX-License-Identifier: GPL-2.0-only
/*
 * A simulator's run control: one thread has another run for slices of N events, and
 * reads a group of its counters after each.
 *
 * usage: stop_after ['{LEADER,OTHER}' [N]]
 */
#define _GNU_SOURCE 1	/* NOLINT(bugprone-reserved-identifier,cert-dcl*) */
#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <upmc.h>

#define NR_SLICES	3
#define MAX_EVENTS	8

static sem_t may_run, has_stopped;
static volatile sig_atomic_t slice_is_over;
static pid_t guest_tid;

static void end_slice(int signal)
{
	slice_is_over = 1;
}

static void *run_guest(void *page)
{
	guest_tid = gettid();
	for (;;) {
		sem_post(&has_stopped);
		while (sem_wait(&may_run))
			continue;
		while (!slice_is_over) {
			*(volatile char *)page = 1;
			madvise(page, (size_t)getpagesize(), MADV_DONTNEED);
		}
		slice_is_over = 0;
	}
	return NULL;
}

static int run_slice(struct upmc_counter *counter, uint64_t length)
{
	struct upmc_reading readings[MAX_EVENTS];
	int nr;

	/* The kernel stops the whole group at the first overflow, and signals the guest. */
	if (upmc_counter_reset(counter) || upmc_counter_set_period(counter, 0, length) ||
	    upmc_counter_refresh(counter, 0, 1))
		return -1;
	sem_post(&may_run);
	sem_wait(&has_stopped);

	nr = upmc_counter_read_all(counter, readings, MAX_EVENTS, sizeof(*readings));
	for (int i = 0; i < nr; i++) {
		if (readings[i].flags & UPMC_READING_COUNTED)
			printf("%" PRIu64 " ", upmc_reading_estimate(&readings[i]));
		else
			printf("- ");
		printf("%s%s", upmc_counter_event_name(counter, i), i + 1 < nr ? ", " : "\n");
	}
	return nr < 0;
}

static int start_guest(void)
{
	void *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const struct sigaction action = { .sa_handler = end_slice };
	pthread_t guest;

	return page == MAP_FAILED || sigaction(SIGRTMIN, &action, NULL) ||
	       sem_init(&may_run, 0, 0) || sem_init(&has_stopped, 0, 0) ||
	       pthread_create(&guest, NULL, run_guest, page) || sem_wait(&has_stopped);
}

int main(int argc, char **argv)
{
	struct upmc_opts opts = {
		.size = sizeof(opts),
		.flags = UPMC_COUNTER_STOPPED,
		.period = argc > 2 ? strtoull(argv[2], NULL, 0) : 1000000,
	};
	struct upmc_counter *counter;
	int err;

	if (start_guest()) {
		perror("cannot start the guest");
		return 1;
	}
	opts.tid = guest_tid;
	counter = upmc_counter_open(argc > 1 ? argv[1] : "{cycles,instructions}", &opts);
	err = !counter || upmc_counter_set_signal(counter, 0, SIGRTMIN, guest_tid);
	for (unsigned int slice = 1; !err && slice <= NR_SLICES; slice++)
		err = run_slice(counter, slice * opts.period);
	if (err)
		fprintf(stderr, "%s\n", upmc_error());
	upmc_counter_close(counter);
	return !!err;
}
