// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opening and closing rings. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "cpus.h"
#include "error.h"
#include "events/list.h"
#include "opts.h"
#include "perf.h"
#include "private.h"
#include "record.h"
#include "ring.h"
#include "system.h"
#include "util/threads.h"

#define TASK_FLAGS	(UPMC_RING_INHERIT | UPMC_RING_ON_EXEC)
#define KNOWN_FLAGS	(UPMC_RING_STOPPED | TASK_FLAGS | UPMC_RING_ALL_CPUS | UPMC_RING_CALLCHAIN)
#define MIN_OPTS_SIZE	UPMC_END_OF(struct upmc_ring_opts, wakeup_bytes)

/* The kernel lengthens a clock's shorter period, and does not say so. */
#define MIN_CLOCK_PERIOD_NS 10000

struct opening {
	struct upmc_ring *ring;
	const struct upmc_events *events;	/* one, or one for each core type */
	struct upmc_ring_opts opts;
};

static int check_scope(const struct upmc_ring_opts *opts)
{
	bool on_cpus = opts->cpus || (opts->flags & UPMC_RING_ALL_CPUS);

	if (on_cpus + !!opts->pid + !!opts->tid > 1)
		return upmc_fail(EINVAL, "a ring samples CPUs, a process or a thread: choose one");
	if (on_cpus && (opts->flags & TASK_FLAGS))
		return upmc_fail(EINVAL, "inheriting and starting at exec need a process");
	return upmc_check_task(opts->pid) ?: upmc_check_task(opts->tid);
}

static int choose_rate(struct upmc_ring_opts *opts, const struct upmc_event *event)
{
	uint64_t limit = UINT64_MAX;

	if (opts->period && opts->frequency)
		return upmc_fail(EINVAL, "a ring has a period or a frequency, and not both");
	if (event->period || event->frequency) {
		opts->period = event->period;
		opts->frequency = event->frequency;
	}
	if (opts->period && opts->period < MIN_CLOCK_PERIOD_NS && (event->flags & UPMC_EVENT_CLOCK))
		return upmc_fail(EINVAL, "a clock's period is at least %d ns", MIN_CLOCK_PERIOD_NS);
#ifdef __x86_64__
	/* The driver silently turns a period of 1 into 2. */
	if (opts->period == 1 && (event->flags & UPMC_EVENT_CORE))
		return upmc_fail(EINVAL, "a hardware event's period is at least 2 on x86");
#endif
	if (opts->period)
		return upmc_check_period(opts->period);

	/* The kernel lowers this by itself when its interrupts take long. */
	upmc_read_number(&limit, "/proc/sys/kernel/perf_event_max_sample_rate");
	if (!opts->frequency)
		opts->frequency = MIN(UPMC_RING_FREQUENCY, limit);
	if (opts->frequency > limit)
		return upmc_fail(EINVAL, "%" PRIu64 " Hz is too fast: %s is %" PRIu64,
				 opts->frequency, "kernel.perf_event_max_sample_rate", limit);
	return 0;
}

/* The kernel takes only a power of two of pages. */
static int choose_size(struct upmc_ring_opts *opts)
{
	uint64_t wanted = opts->bytes ? opts->bytes : UPMC_RING_BYTES;

	if (wanted > UPMC_RING_MAX_BYTES)
		return upmc_fail(E2BIG, "a ring's buffer holds at most %d bytes",
				 UPMC_RING_MAX_BYTES);
	for (opts->bytes = (uint64_t)getpagesize(); opts->bytes < wanted;)
		opts->bytes *= 2;
	if (opts->wakeup_bytes > opts->bytes / 2)
		return upmc_fail(EINVAL, "wakeup_bytes is at most half the buffer: %" PRIu64,
				 opts->bytes / 2);
	return 0;
}

/* Checks the caller's options and fills in the defaults, with a period or else a frequency. */
static int take_opts(struct upmc_ring_opts *ours, const struct upmc_ring_opts *theirs,
		     const struct upmc_events *events)
{
	const struct upmc_event *last = upmc_events_get(events, upmc_events_count(events) - 1);

	if (last->item)
		return upmc_fail(EINVAL, "a ring samples one event: open another for '%s'",
				 last->item_name);
	if (last->flags & UPMC_EVENT_UNCORE)
		return upmc_fail(EOPNOTSUPP, "'%s' belongs to no thread, and cannot be sampled",
				 last->item_name);
	return upmc_copy_opts(ours, sizeof(*ours), MIN_OPTS_SIZE, theirs) ?:
	       upmc_check_flags(ours->flags, KNOWN_FLAGS) ?: check_scope(ours) ?:
	       choose_rate(ours, last) ?: choose_size(ours);
}

static void close_sources(struct upmc_ring *ring)
{
	for (unsigned int i = 0; ring->buffers && i < ring->nr_buffers; i++) {
		if (ring->buffers[i].page)
			munmap(ring->buffers[i].page, ring->mapping_size);
		ring->buffers[i].page = NULL;
	}
	while (ring->nr_sources)
		close(ring->sources[--ring->nr_sources].fd);
}

void upmc_ring_close(struct upmc_ring *ring)
{
	int saved_errno = errno;

	if (!ring)
		return;
	/* A forked child's copies of the descriptors would keep the events sampling. */
	if (ring->buffers && ring->buffers[0].is_set_up)
		upmc_ring_stop(ring);
	close_sources(ring);
	if (ring->epoll_fd >= 0)
		close(ring->epoll_fd);
	upmc_private_free(ring->buffers, ring->nr_buffers * sizeof(*ring->buffers));
	free(ring->sources);
	free(ring);
	errno = saved_errno;
}

static void describe(const struct upmc_ring_opts *opts, const struct upmc_event *event,
		     struct perf_event_attr *attr)
{
	upmc_perf_describe(event, attr);
	attr->freq = !opts->period;
	attr->sample_period = opts->period ? opts->period : opts->frequency;
	attr->disabled = 1;
	attr->enable_on_exec = !!(opts->flags & UPMC_RING_ON_EXEC);
	/* A process's new threads are sampled even without UPMC_RING_INHERIT. */
	attr->inherit = opts->pid || (opts->flags & UPMC_RING_INHERIT);
	attr->inherit_thread = opts->pid && !(opts->flags & UPMC_RING_INHERIT);
	attr->watermark = 1;
	attr->wakeup_watermark = opts->wakeup_bytes ? (uint32_t)opts->wakeup_bytes : 1;
	attr->read_format = PERF_FORMAT_LOST;
	upmc_record_request(attr, opts->flags & UPMC_RING_CALLCHAIN);
}

static int join_buffer(struct upmc_ring *ring, struct upmc_cpu_buffer *buffer, int fd)
{
	void *page;

	if (buffer->page)
		return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, buffer->fd) ?
		       upmc_fail(errno, "cannot share a buffer between threads: %m") : 0;
	/* Writable, or the kernel would overwrite what we have not read. */
	page = mmap(NULL, ring->mapping_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED)
		return upmc_fail(errno, "cannot map a buffer of %zu bytes: %s", ring->mapping_size,
				 errno != EPERM ? strerror(errno) :
				 "use a smaller one, or raise kernel.perf_event_mlock_kb or 'ulimit -l'");
	buffer->page = page;
	buffer->fd = fd;
	return 0;
}

static int add_source(const struct opening *opening, const struct upmc_event *event,
		      struct upmc_cpu_buffer *buffer, pid_t tid)
{
	struct upmc_ring *ring = opening->ring;
	struct upmc_source *sources = reallocarray(ring->sources, ring->nr_sources + 1,
						   sizeof(*sources));
	struct epoll_event watch = { .events = EPOLLIN };
	int fd, err;

	if (!sources)
		return upmc_no_memory();
	ring->sources = sources;
	describe(&opening->opts, event, &ring->attr);
	fd = upmc_perf_open_event(event, &ring->attr, true,
				  (struct upmc_scope){ .tid = tid, .cpu = buffer->cpu }, -1);
	if (fd < 0)
		return fd;
	err = join_buffer(ring, buffer, fd);
	if (err) {
		close(fd);
		/* Newer kernels map no event whose thread has just exited. */
		if (err == -ENODEV && tid > 0)
			return upmc_fail(ESRCH, "thread %d has exited", tid);
		return err;
	}
	sources[ring->nr_sources++] = (struct upmc_source){ .fd = fd, .buffer = buffer };
	watch.data.fd = fd;
	if (epoll_ctl(ring->epoll_fd, EPOLL_CTL_ADD, fd, &watch))
		return upmc_fail(errno, "cannot watch the ring's buffers: %m");
	return 0;
}

static int attach(pid_t tid, void *data)
{
	const struct opening *opening = data;
	const struct upmc_ring *ring = opening->ring;
	int err = 0;

	for (unsigned int i = 0; i < ring->nr_buffers; i++) {
		for (unsigned int n = 0; !err && n < opening->events->nr; n++) {
			const struct upmc_event *event = &opening->events->entries[n]->event;

			if (upmc_event_counts_on(event, ring->buffers[i].cpu))
				err = add_source(opening, event, &ring->buffers[i], tid);
		}
	}
	return err;
}

static void detach_all(void *data)
{
	close_sources(((const struct opening *)data)->ring);
}

static int attach_process(struct opening *opening)
{
	const struct upmc_attacher attacher = { attach, detach_all, opening };
	pid_t pid = (pid_t)opening->opts.pid, culprit = 0;
	int err = upmc_attach_threads(&pid, 1, &attacher, &culprit);

	if (err == UPMC_THREADS_UNSETTLED)
		return upmc_fail(EAGAIN, "process %d keeps making threads, %s", pid,
				 "so some would be missed: stop it for a moment");
	if (culprit)
		return upmc_fail(-err, "cannot list the threads of process %d: %s", pid,
				 strerror(-err));
	return err;
}

static bool is_on_cpus(const struct upmc_ring_opts *opts)
{
	return opts->cpus || (opts->flags & UPMC_RING_ALL_CPUS);
}

static int check_cpus(const char *cpus, const char *online)
{
	uint8_t bitmap[UPMC_MAX_CPUS / 8] = {};
	int last = 0;

	upmc_for_each_cpu(cpu, online)
		last = cpu < UPMC_MAX_CPUS ? cpu : last;
	if (upmc_parse_cpus(cpus, bitmap, (unsigned int)last + 1))
		return -errno;
	upmc_for_each_cpu(cpu, cpus)
		if (!upmc_has_cpu(online, cpu))
			return upmc_fail(ENODEV, "CPU %d is offline: choose from %s", cpu, online);
	return 0;
}

/* The kernel maps an event that several threads write to only if it is on one CPU. */
static int make_buffers(const struct opening *opening)
{
	const struct upmc_ring_opts *opts = &opening->opts;
	bool per_cpu = is_on_cpus(opts) || opts->pid || (opts->flags & UPMC_RING_INHERIT) ||
		       opening->events->entries[0]->event.cpus;
	struct upmc_ring *ring = opening->ring;
	char online[UPMC_CPU_LIST_SIZE] = "0";
	const char *cpus = opts->cpus ? opts->cpus : online;
	int cpu = -1, err = 0;

	if (per_cpu)
		err = upmc_read_text(online, sizeof(online), "/sys/devices/system/cpu/online");
	if (err)
		return upmc_fail(-err, "cannot tell which CPUs are online: mount sysfs on /sys");
	if (opts->cpus && check_cpus(cpus, online))
		return -errno;
	upmc_for_each_cpu(each, cpus)
		ring->nr_buffers++;
	ring->buffers = upmc_private_alloc(ring->nr_buffers * sizeof(*ring->buffers));
	if (!ring->buffers)
		return -errno;
	for (unsigned int i = 0; i < ring->nr_buffers; i++) {
		cpu = per_cpu ? upmc_next_cpu(cpus, cpu) : -1;
		ring->buffers[i] = (struct upmc_cpu_buffer){ .cpu = cpu, .is_set_up = true };
	}
	return 0;
}

static int set_up(struct opening *opening)
{
	const struct upmc_ring_opts *opts = &opening->opts;
	struct upmc_ring *ring = opening->ring;
	int err;

	ring->mapping_size = (size_t)getpagesize() + opts->bytes;
	ring->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (ring->epoll_fd < 0 ||
	    fcntl(ring->epoll_fd, F_SETFL, fcntl(ring->epoll_fd, F_GETFL) | O_NONBLOCK))
		return upmc_fail(errno, "cannot make the ring's descriptor: %m");
	err = make_buffers(opening);
	if (!err && opts->pid)
		err = attach_process(opening);
	else if (!err)
		err = attach(is_on_cpus(opts) ? -1 : (pid_t)opts->tid, opening);
	if (!err && !ring->nr_sources)
		err = upmc_fail(EOPNOTSUPP, "none of those CPUs counts '%s'",
				opening->events->entries[0]->item_name);
	if (!err && !(opts->flags & (UPMC_RING_STOPPED | UPMC_RING_ON_EXEC)))
		err = upmc_ring_start(ring);
	return err;
}

struct upmc_ring *upmc_ring_open(const char *event, const struct upmc_ring_opts *opts)
{
	struct upmc_events *events = upmc_events_parse(event);
	struct opening opening = { .events = events };

	if (events && !take_opts(&opening.opts, opts, events)) {
		opening.ring = calloc(1, sizeof(*opening.ring));
		if (opening.ring ? set_up(&opening) : upmc_no_memory()) {
			upmc_ring_close(opening.ring);
			opening.ring = NULL;
		}
	}
	upmc_events_free(events);
	return opening.ring;
}
