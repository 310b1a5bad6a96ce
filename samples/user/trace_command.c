// SPDX-License-Identifier: GPL-2.0-only
/*
 * A tracer's ring: samples a command and its children, and prints each record.
 *
 * usage: trace_command EVENT COMMAND...
 */
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <upmc.h>

/* A task or a file can have any name. */
static void print_name(const char *name)
{
	for (; *name; name++)
		putchar(*name >= ' ' && *name <= '~' ? *name : '?');
}

static void print_record(const struct upmc_record *record)
{
	printf("%" PRIu64 " cpu %d pid %d ", record->time_ns, record->cpu, record->pid);
	switch (record->type) {
	case UPMC_RECORD_SAMPLE:
		printf("sample %#" PRIx64 " for %" PRIu64, record->address, record->period);
		break;
	case UPMC_RECORD_MMAP:
		printf("mmap %#" PRIx64 " ", record->address);
		print_name(record->name);
		break;
	case UPMC_RECORD_COMM:
		printf("comm ");
		print_name(record->name);
		break;
	case UPMC_RECORD_FORK:
		printf("fork from %d", record->parent_pid);
		break;
	case UPMC_RECORD_EXIT:
		printf("exit");
		break;
	case UPMC_RECORD_LOST:
		printf("lost %" PRIu64, record->lost);
		break;
	default:
		printf("other");
	}
	putchar('\n');
}

static int follow(struct upmc_ring *ring)
{
	struct pollfd readable = { .fd = upmc_ring_fd(ring), .events = POLLIN };

	for (;;) {
		const struct upmc_record *record;
		int found;

		while ((found = upmc_ring_next(ring, &record)) > 0)
			print_record(record);
		if (found < 0 || upmc_ring_ended(ring))
			return found;
		poll(&readable, 1, -1);
	}
}

/* Returns the child, stopped short of its exec; or -1. */
static pid_t prepare(char **command)
{
	pid_t pid = fork();

	if (pid)
		return pid < 0 ? -1 : waitpid(pid, NULL, WUNTRACED);
	raise(SIGSTOP);
	execvp(command[0], command);
	perror(command[0]);
	_exit(127);
}

int main(int argc, char **argv)
{
	struct upmc_ring_opts opts = {
		.size = sizeof(opts),
		.flags = UPMC_RING_INHERIT | UPMC_RING_ON_EXEC,
		.pid = argc > 2 ? prepare(argv + 2) : -1,
	};
	struct upmc_ring *ring;
	int err, status = 0;

	if (opts.pid < 0) {
		fputs(argc > 2 ? "cannot fork\n" : "usage: trace_command EVENT COMMAND...\n",
		      stderr);
		return 2;
	}
	ring = upmc_ring_open(argv[1], &opts);
	kill((pid_t)opts.pid, ring ? SIGCONT : SIGKILL);
	err = !ring || follow(ring);
	if (err)
		fprintf(stderr, "%s\n", upmc_error());
	upmc_ring_close(ring);
	wait(&status);
	return err || status;
}
