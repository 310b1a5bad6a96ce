// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#include "self.h"

#define DEFAULT_SEED	20261225
/* More than touch() comes to. */
#define TOUCH_SIZE	128

const char *why_no_perf(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.exclude_kernel = 1,
	};
	long fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

	if (fd < 0)
		return "perf_event_open() is denied here";
	close((int)fd);
	return NULL;
}

/* ASan would fault on its shadow too. */
static __attribute__((noinline, aligned(TOUCH_SIZE), no_sanitize("address", "undefined")))
void touch(volatile char *memory, size_t size, size_t step)
{
	for (size_t at = 0; at < size; at += step)
		memory[at] = 1;
}

static void (*volatile const call_touch)(volatile char *, size_t, size_t) = touch;

void fault(size_t nr)
{
	size_t page = (size_t)getpagesize();
	char *memory = mmap(NULL, nr * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(memory != MAP_FAILED, "mmap");
	madvise(memory, nr * page, MADV_NOHUGEPAGE);
	call_touch(memory, nr * page, page);
	munmap(memory, nr * page);
}

bool is_in_fault(uint64_t address)
{
	/* A fault on the function's own first instruction is not one of its making. */
	return address > (uintptr_t)call_touch && address < (uintptr_t)call_touch + TOUCH_SIZE;
}

uint64_t faults_so_far(void)
{
	struct rusage usage;

	must(!getrusage(RUSAGE_THREAD, &usage), "getrusage");
	return (uint64_t)usage.ru_minflt + (uint64_t)usage.ru_majflt;
}

void spin(uint64_t nr)
{
#ifdef __aarch64__
	asm volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(nr) : : "cc");
#else
	asm volatile("1: dec %0; jnz 1b" : "+r"(nr) : : "cc");
#endif
}

int64_t value_of(struct upmc_counter *counter, unsigned int index)
{
	uint64_t value = NO_COUNT;
	int err = upmc_counter_read(counter, index, &value);

	must(!err || value == NO_COUNT, "a failed read left a value");
	return err ? err : (int64_t)value;
}

struct upmc_counter *open_with(const char *events, struct upmc_opts opts)
{
	opts.size = sizeof(opts);
	return upmc_counter_open(events, &opts);
}

struct upmc_ring *open_ring(const char *event, struct upmc_ring_opts opts)
{
	opts.size = sizeof(opts);
	return upmc_ring_open(event, &opts);
}

bool error_has(const char *words)
{
	if (strstr(upmc_error(), words))
		return true;
	fprintf(stderr, "# '%s' is not in: %s\n", words, upmc_error());
	return false;
}

int count_fds(int *nr_inherited)
{
	DIR *dir = opendir("/proc/self/fd");
	const struct dirent *entry;
	int nr = 0;

	must(dir, "/proc/self/fd");
	*nr_inherited = 0;
	while (dir && (entry = readdir(dir))) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		nr++;
		*nr_inherited += !(fcntl(fd, F_GETFD) & FD_CLOEXEC);
	}
	if (dir)
		closedir(dir);
	return nr;
}

int count_perf_mappings(void)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[512];
	int nr = 0;

	must(maps, "/proc/self/maps");
	while (fgets(line, sizeof(line), maps))
		nr += !!strstr(line, "[perf_event]");
	fclose(maps);
	return nr;
}

bool has_leaks(void)
{
#ifdef __SANITIZE_ADDRESS__
	return __lsan_do_recoverable_leak_check();
#else
	return false;
#endif
}

static __thread unsigned short random_state[3];
static __thread bool seeded;

void seed_random(unsigned int sequence)
{
	const char *text = getenv("PMC_SEED");
	uint64_t seed = (text ? strtoull(text, NULL, 0) : DEFAULT_SEED) + sequence * 0x9e3779b9ULL;

	memcpy(random_state, &seed, sizeof(random_state));
	seeded = true;
}

uint64_t random_word(void)
{
	if (!seeded)
		seed_random(0);
	return (uint64_t)jrand48(random_state) << 32 | (uint32_t)jrand48(random_state);
}

unsigned int random_below(unsigned int limit)
{
	return (unsigned int)(random_word() >> 32) % limit;
}

static void await(sem_t *semaphore)
{
	must(!TEMP_FAILURE_RETRY(sem_wait(semaphore)), "sem_wait");
}

static void *work(void *data)
{
	struct worker *worker = data;

	worker->tid = gettid();
	for (;;) {
		sem_post(&worker->done);
		await(&worker->go);
		if (!worker->job)
			return NULL;
		worker->job(worker->data);
	}
}

void start_worker(struct worker *worker)
{
	must(!sem_init(&worker->go, 0, 0) && !sem_init(&worker->done, 0, 0) &&
	     !pthread_create(&worker->thread, NULL, work, worker), "a worker");
	await(&worker->done);
}

void have_worker_run(struct worker *worker, void (*job)(void *data), void *data)
{
	worker->job = job;
	worker->data = data;
	sem_post(&worker->go);
	await(&worker->done);
}

static void fault_job(void *nr)
{
	fault(*(size_t *)nr);
}

void have_worker_fault(struct worker *worker, size_t nr)
{
	have_worker_run(worker, fault_job, &nr);
}

void end_worker(struct worker *worker)
{
	worker->job = NULL;
	sem_post(&worker->go);
	pthread_join(worker->thread, NULL);
}
