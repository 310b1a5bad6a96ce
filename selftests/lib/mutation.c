// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "mutation.h"
#include "self.h"

#define PICK(array) ((array)[random_below(ARRAY_LENGTH(array))])

struct stage *roomy_stage(void)
{
	/* No answer has more than NR_BUCKETS elements, or an element more than a page. */
	size_t size = sizeof(struct stage) + (size_t)2 * NR_BUCKETS * getpagesize();
	void *stage = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(stage != MAP_FAILED, "mmap");
	return stage;
}

/* The last that this process has made of each kind, through whichever file. */
static uint64_t recent_ids[PROBING + 2][4];

static uint64_t *recent_id(const struct request *request)
{
	bool is_sampler = request->number >= KPMC_IOC_SAMPLER_OPEN;

	return &PICK(recent_ids[is_sampler ? PROBING + 1 : request->needs]);
}

static void remember(const struct request *request, const union argument *arg)
{
	uint64_t id = request->number == KPMC_IOC_OPEN ? arg->open.id :
		      request->number == KPMC_IOC_PROFILE_OPEN ? arg->profile_open.id :
		      request->number == KPMC_IOC_SAMPLER_OPEN ? arg->sampler_open.id : 0;

	if (id)
		__atomic_store_n(recent_id(request), id, __ATOMIC_RELAXED);
}

/* Small numbers and single bits get past most checks, and the rest stand at their edges. */
static uint32_t odd_value(uint32_t old)
{
	const uint32_t values[] = {
		0, 1, random_below(8), random_below(8), random_below(300), old + 1, old - 1,
		old ^ BIT(random_below(8)), old ^ BIT(random_below(32)), INT32_MAX, UINT32_MAX,
		1U << 31, KPMC_MAX_TARGETS, (uint32_t)getpid(), (uint32_t)random_word(),
	};

	return PICK(values);
}

static void change_word(void *bytes, size_t size)
{
	uint32_t *word = (uint32_t *)bytes + random_below(size / sizeof(*word));

	*word = odd_value(*word);
}

static bool points_into(const struct stage *stage, size_t offset)
{
	uint64_t address;

	memcpy(&address, stage->arg.bytes + offset / 8 * 8, sizeof(address));
	return address - (uintptr_t)stage < sizeof(*stage);
}

/* A pointer that was only nudged would have the kernel write over the test's own memory. */
static void change_argument(struct stage *stage, const struct request *request)
{
	size_t offset = random_below(request->size / 4) * sizeof(uint32_t);

	if (points_into(stage, offset))
		memset(stage->arg.bytes + offset / 8 * 8, random_below(2) ? 0 : 0xff, 8);
	else
		change_word(stage->arg.bytes + offset, 4);
}

static void vary_target(struct kpmc_target *target)
{
	static const struct kpmc_target targets[] = {
		{ .name = "fxc_family", .place = "pmc_calls", .flags = KPMC_TARGET_TRAMPOLINE },
		{ .name = "fxc_sleep", .place = "pmc_calls" },
		{ .name = "fxc_work", .place = "pmc_twin", .flags = KPMC_TARGET_TRAMPOLINE },
		{ .name = "fxc_work", .place = "pmc_twin" },
		{ .name = "kernel_clone" },
		{ .kind = KPMC_TARGET_SPAN, .name = "fxc_begin", .place = "fxc_end" },
		{ .kind = KPMC_TARGET_SPAN, .name = "softirq_entry", .place = "sched_switch" },
		{ .kind = KPMC_TARGET_REGION, .name = "twin" },
		{ .kind = KPMC_TARGET_USER, .name = "nowhere", .fd = -1 },
	};

	*target = PICK(targets);
}

/* Nothing that overflows often, which would stall an emulated machine, and no cycles. */
static void vary_event(struct kpmc_event *event)
{
	static const uint32_t types[] = {
		PERF_TYPE_SOFTWARE, PERF_TYPE_SOFTWARE, PERF_TYPE_HW_CACHE, PERF_TYPE_BREAKPOINT,
		PERF_TYPE_MAX + 1000, UINT32_MAX,
	};

	event->type = PICK(types);
	event->config = PERF_COUNT_SW_PAGE_FAULTS + random_below(12);
	event->flags = random_below(2) ? 0 : odd_value(0);
	event->config1 = random_below(4) ? 0 : random_word();
	if (!random_below(4))
		change_word(event->label, 8);
}

static void change(struct stage *stage, const struct request *request)
{
	unsigned int what = random_below(12);

	if (what < 6)
		change_argument(stage, request);
	else if (what < 8)
		stage->arg.flags ^= BIT(random_below(6));
	else if (what < 10)
		vary_event(stage->event);
	else if (what < 11)
		change_word(stage->cpus, sizeof(stage->cpus));
	else
		/* A trampoline would take the caller's word for stack_bytes, which comes next. */
		change_word(stage->target, offsetof(struct kpmc_target, stack_bytes));
}

static bool is_documented(int err)
{
	static const int errors[] = {
		0, EPERM, EFAULT, EINVAL, E2BIG, ENAMETOOLONG, EMSGSIZE, ENOENT, EEXIST, ENOSPC,
		ESRCH, ENXIO, EOPNOTSUPP, EBUSY, EDQUOT, EUSERS, EALREADY, ENODATA, EDEADLK,
		ENOEXEC, EBADF, ESTALE, ENOPKG, ENOSTR, ERANGE,
	};

	for (size_t i = 0; i < ARRAY_LENGTH(errors); i++)
		if (err == -errors[i])
			return true;
	return false;
}

int random_request(struct stage *stage, unsigned int most_changes, const struct request **made)
{
	const struct request *request = &requests[random_below(nr_requests)];
	int fd = stage->fd, err;

	/* It counts cycles, as an event of zeros does. arm64's QEMU then spoils other counters. */
	if (ON_ARM64 && request->number == KPMC_IOC_CHECK_READS)
		request = request_for(KPMC_IOC_SELF_TEST);
	stage_fill(stage, request, __atomic_load_n(recent_id(request), __ATOMIC_RELAXED));
	stage->event[1].type = PERF_TYPE_SOFTWARE;
	stage->event[1].config = PERF_COUNT_SW_DUMMY;
	if (random_below(2))
		vary_target(stage->target);
	for (unsigned int n = random_below(most_changes + 1); n; n--)
		change(stage, request);
	err = stage_play(stage, request);
	/* An element that was made too large may have reached it. */
	stage->fd = fd;
	errno = -err;
	must(is_documented(err), request->name);
	if (!err)
		remember(request, &stage->arg);
	*made = request;
	return err;
}
