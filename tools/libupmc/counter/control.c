// SPDX-License-Identifier: LGPL-2.1-or-later
/* Starting, stopping, resetting and overflows. */
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "error.h"
#include "perf.h"
#include "private.h"
#include "totals.h"

int upmc_counter_check(const struct upmc_counter *counter, unsigned int index)
{
	if (!counter->slots[0].owner)
		return upmc_fail_forked("counter");
	if (index >= counter->nr_items)
		return upmc_fail(EINVAL, "there is no event %u: the counter has %u, from 0", index,
				 counter->nr_items);
	return 0;
}

static int command(int fd, unsigned long request, unsigned long arg, const char *verb)
{
	if (TEMP_FAILURE_RETRY(ioctl(fd, request, arg)))
		return upmc_fail(errno, "cannot %s the counter: %m", verb);
	return 0;
}

/* Enabling would revive an evicted group, with a hole in its counts. */
static int check_not_evicted(const struct upmc_counter *counter, const struct upmc_part *leader)
{
	struct upmc_group_data data;
	int err = leader->pinned ? upmc_read_group(leader, &data) : 0;

	return err == -EBUSY ? upmc_fail_evicted(counter, leader->item) : err;
}

static int start_group(const struct upmc_counter *counter, const struct upmc_part *leader,
		       unsigned long request, unsigned long arg)
{
	return check_not_evicted(counter, leader) ?: command(leader->fd, request, arg, "start") ?:
	       check_not_evicted(counter, leader);
}

/* Members stay enabled, and so run exactly when their leader does. */
int upmc_counter_start(struct upmc_counter *counter)
{
	int err = upmc_counter_check(counter, 0);

	if (!err)
		__atomic_store_n(&counter->stopped, false, __ATOMIC_RELAXED);
	for (unsigned int i = 0; !err && i < counter->nr_parts; i++)
		if (counter->parts[i].nr_members)
			err = start_group(counter, &counter->parts[i], PERF_EVENT_IOC_ENABLE, 0);
	return err;
}

int upmc_counter_stop(struct upmc_counter *counter)
{
	int err = upmc_counter_check(counter, 0);

	for (unsigned int i = counter->nr_parts; !err && i--;)
		if (counter->parts[i].nr_members)
			err = command(counter->parts[i].fd, PERF_EVENT_IOC_DISABLE, 0, "stop");
	if (!err)
		__atomic_store_n(&counter->stopped, true, __ATOMIC_RELAXED);
	return err;
}

static int fill_bases(struct upmc_counter *counter, const struct upmc_group_set *set,
		      unsigned int next)
{
	struct upmc_reading totals[UPMC_MAX_GROUP];
	int err = upmc_read_group_set(counter, set, UPMC_BEGINNING, totals);

	for (unsigned int i = 0; !err && i < set->nr_items; i++) {
		if (totals[i].state == UPMC_STATE_EVICTED)
			return upmc_fail_evicted(counter, set->first_item + i);
		counter->items[set->first_item + i].bases[next % 2] =
			(struct upmc_base){ .totals = totals[i], .highest = upmc_tag(next) };
	}
	return err;
}

/*
 * Not PERF_EVENT_IOC_RESET: that takes a group's members one by one, keeps the
 * counts of children that have exited, and leaves the mapped page's offset wrong
 * by the register's range.
 */
int upmc_counter_reset(struct upmc_counter *counter)
{
	int err = upmc_counter_check(counter, 0);
	unsigned int next;

	if (err)
		return err;
	/* Do not wait: this may be a signal handler that has interrupted the other reset. */
	if (__atomic_exchange_n(&counter->resetting, true, __ATOMIC_SEQ_CST))
		return upmc_fail(EAGAIN, "the counter is being reset already");
	next = counter->generation + 1;
	for (unsigned int t = 0; !err && t < counter->nr_sets; t++)
		err = fill_bases(counter, &counter->sets[t], next);
	if (!err)
		__atomic_store_n(&counter->generation, next, __ATOMIC_RELEASE);
	for (unsigned int i = 0; !err && i < counter->nr_items; i++)
		__atomic_store_n(&counter->slots[i].base,
				 counter->items[i].bases[next % 2].totals.count, __ATOMIC_RELAXED);
	__atomic_store_n(&counter->resetting, false, __ATOMIC_RELEASE);
	return err;
}

static int check_overflows(const struct upmc_counter *counter, unsigned int index)
{
	int err = upmc_counter_check(counter, index);

	if (!err && !counter->items[index].overflows)
		return upmc_fail(EINVAL, "'%s' never overflows: open it with a period",
				 counter->items[index].event->item_name);
	return err;
}

/* perf's clock is the scheduler's, which on some machines stands still until the next tick. */
static void await_scheduler_clock(void)
{
	struct timespec start, now;

	if (clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start))
		return;
	while (!clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) && now.tv_nsec == start.tv_nsec)
		continue;
}

static bool is_on_cpu(const struct upmc_part *leader)
{
	struct upmc_group_data before, after;

	if (upmc_read_group(leader, &before))
		return false;
	await_scheduler_clock();
	return !upmc_read_group(leader, &after) && after.running_ns != before.running_ns;
}

/* A running software event takes a new period to be used up, until it is scheduled again. */
static int change_period(const struct upmc_event *event, const struct upmc_part *part,
			 uint64_t period)
{
	bool is_software = event->type == PERF_TYPE_TRACEPOINT || event->type == PERF_TYPE_SOFTWARE;
	const struct upmc_part *leader = part;
	bool pause;
	int err, resume_err;

	while (!leader->nr_members)
		leader--;
	pause = is_software && !(event->flags & UPMC_EVENT_CLOCK) && is_on_cpu(leader);
	err = pause ? command(leader->fd, PERF_EVENT_IOC_DISABLE, 0, "pause") : 0;
	if (err)
		return err;
	err = command(part->fd, PERF_EVENT_IOC_PERIOD, (unsigned long)&period,
		      "give that period to");
	resume_err = pause ? command(leader->fd, PERF_EVENT_IOC_ENABLE, 0, "resume") : 0;
	return resume_err ?: err;
}

int upmc_counter_set_period(struct upmc_counter *counter, unsigned int index, uint64_t period)
{
	int err = check_overflows(counter, index) ?: upmc_check_period(period);

	if (err)
		return err;
	upmc_for_each_part(counter, counter->items[index].set, part)
		if (!err && part->item == index)
			err = change_period(counter->items[index].event, part, period);
	return err;
}

/* There a clock that reaches its limit cancels its timer from within, and hangs the CPU. */
static bool limited_clocks_hang(void)
{
	struct utsname kernel;

	return !uname(&kernel) && (!strncmp(kernel.release, "6.16.", strlen("6.16.")) ||
				   !strncmp(kernel.release, "6.17.", strlen("6.17.")));
}

int upmc_counter_refresh(struct upmc_counter *counter, unsigned int index, unsigned int overflows)
{
	int err = check_overflows(counter, index);
	const struct upmc_counted_item *item;

	if (err)
		return err;
	item = &counter->items[index];
	if (!overflows || overflows > INT_MAX)
		return upmc_fail(EINVAL, "the number of overflows is from 1 to %d", INT_MAX);
	if (index != item->set->first_item)
		return upmc_fail(EINVAL, "'%s' cannot stop its group: put it first",
				 item->event->item_name);
	if (counter->inherits)
		return upmc_fail(EINVAL, "the kernel cannot stop a counter that children inherit");
	if ((item->event->flags & UPMC_EVENT_CLOCK) && limited_clocks_hang())
		return upmc_fail(EOPNOTSUPP, "refreshing '%s' can hang Linux 6.16 and 6.17: %s",
				 item->event->item_name, "stop the counter in your signal handler");

	__atomic_store_n(&counter->stopped, false, __ATOMIC_RELAXED);
	upmc_for_each_part(counter, item->set, part)
		if (!err && part->item == index)
			err = start_group(counter, part, PERF_EVENT_IOC_REFRESH, overflows);
	return err;
}

static int aim_signal(int fd, int signal, pid_t tid)
{
	const struct f_owner_ex owner = { .type = F_OWNER_TID, .pid = tid };
	int flags = fcntl(fd, F_GETFL);

	if (flags < 0 ||
	    (signal && (fcntl(fd, F_SETOWN_EX, &owner) || fcntl(fd, F_SETSIG, signal))))
		return -errno;
	return fcntl(fd, F_SETFL, signal ? flags | O_ASYNC : flags & ~O_ASYNC) ? -errno : 0;
}

int upmc_counter_set_signal(struct upmc_counter *counter, unsigned int index, int signal, pid_t tid)
{
	int err = check_overflows(counter, index);

	if (err)
		return err;
	if (signal < 0 || signal > SIGRTMAX)
		return upmc_fail(EINVAL, "%d is not a signal", signal);
	upmc_for_each_part(counter, counter->items[index].set, part)
		if (!err && part->item == index)
			err = aim_signal(part->fd, signal, tid ? tid : gettid());
	if (err == -ESRCH)
		return upmc_fail(ESRCH, "there is no thread %d to signal", tid);
	return err ? upmc_fail(-err, "cannot set the signal: %s", strerror(-err)) : 0;
}

int upmc_counter_find_fd(const struct upmc_counter *counter, int fd)
{
	for (unsigned int i = 0; i < counter->nr_parts; i++)
		if (counter->parts[i].fd == fd)
			return (int)counter->parts[i].item;
	return -ENOENT;
}
