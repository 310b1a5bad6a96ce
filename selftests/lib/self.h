/* SPDX-License-Identifier: GPL-2.0-only */
/* For the tests of libupmc that need no module, and so run on the build machine too. */
#ifndef SELFTESTS_SELF_H
#define SELFTESTS_SELF_H

#include <pthread.h>
#include <semaphore.h>

#include "helpers.h"

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof(*(array)))

/* NULL, or why perf_event_open() is denied here. */
const char *why_no_perf(void);

/* Makes @nr page faults in user mode, all of them within this function. */
void fault(size_t nr);
bool is_in_fault(uint64_t address);
/* This thread's, by getrusage(). */
uint64_t faults_so_far(void);

/* Runs twice @nr instructions. */
void spin(uint64_t nr);

/* The count, or the negative errno of a read that left no value. */
int64_t value_of(struct upmc_counter *counter, unsigned int index);
struct upmc_counter *open_with(const char *events, struct upmc_opts opts);
struct upmc_ring *open_ring(const char *event, struct upmc_ring_opts opts);
bool error_has(const char *words);

/* How many descriptors are open, and how many of them would survive an exec. */
int count_fds(int *nr_inherited);
/* By the file /proc/self/maps. */
int count_perf_mappings(void);
/* Always false without ASan. */
bool has_leaks(void);

/* Seeded from PMC_SEED, or with a constant. Each test starts afresh. */
uint64_t random_word(void);
unsigned int random_below(unsigned int limit);
/* Gives this thread another of the seed's sequences. */
void seed_random(unsigned int sequence);

/* A thread that runs what it is given. */
struct worker {
	pthread_t thread;
	pid_t tid;
	sem_t go, done;
	void (*job)(void *data);
	void *data;
};

void start_worker(struct worker *worker);
/* Returns when it has. */
void have_worker_run(struct worker *worker, void (*job)(void *data), void *data);
void have_worker_fault(struct worker *worker, size_t nr);
void end_worker(struct worker *worker);

#endif
