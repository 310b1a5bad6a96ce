// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reading a counter: from its register if that is safe, and else through the kernel. */
#include "error.h"
#include "page.h"
#include "read.h"
#include "system.h"
#include "totals.h"

#define likely(condition) __builtin_expect(!!(condition), 1)

#define NO_TOKEN UINT64_MAX

/* Identifies this thread. Unlike a thread id or a TLS address, a token is never reused. */
static __thread uint64_t thread_token = NO_TOKEN;

bool upmc_use_page(struct upmc_slot *slot, const struct perf_event_mmap_page *page)
{
	static uint64_t last_token = UPMC_NOBODY;

	if (!page->cap_user_rdpmc || !page->pmc_width || page->pmc_width > 64)
		return false;
	if (thread_token == NO_TOKEN)
		thread_token = __atomic_add_fetch(&last_token, 1, __ATOMIC_RELAXED);
	slot->owner = thread_token;
	slot->page = page;
	slot->unused_bits = 64 - page->pmc_width;
	return true;
}

static bool read_page(const struct upmc_slot *slot, struct upmc_reading *totals)
{
	const struct perf_event_mmap_page *page = slot->page;
	uint32_t sequence, number;

	if (slot->owner != thread_token)
		return false;
	do {
		uint64_t age_ns;

		sequence = upmc_page_sequence(page);
		if (!upmc_page_in_register(page, &number) || !page->cap_user_time)
			return false;
		age_ns = upmc_page_age_ns(page, upmc_read_clock());
		*totals = (struct upmc_reading){
			.count = upmc_page_count(page, upmc_read_register(number),
						 slot->unused_bits),
			.enabled_ns = page->time_enabled + age_ns,
			.running_ns = page->time_running + age_ns,
		};
	} while (upmc_page_sequence(page) != sequence);
	return true;
}

/* Fills a reading for each item of @set. @generation says which bases were subtracted. */
static int read_since_reset(struct upmc_counter *counter, const struct upmc_group_set *set,
			    struct upmc_reading *readings, unsigned int *generation)
{
	do {
		int err;

		*generation = __atomic_load_n(&counter->generation, __ATOMIC_ACQUIRE);
		err = upmc_read_group_set(counter, set, UPMC_END, readings);
		if (err)
			return err;
		for (unsigned int i = 0; i < set->nr_items; i++) {
			const struct upmc_base *base =
				&counter->items[set->first_item + i].bases[*generation % 2];

			readings[i] = upmc_reading_since(&readings[i], &base->totals);
		}
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while (__atomic_load_n(&counter->generation, __ATOMIC_RELAXED) != *generation);
	return 0;
}

static bool read_page_since_reset(struct upmc_counter *counter, unsigned int index,
				  struct upmc_reading *reading, unsigned int *generation)
{
	const struct upmc_reading *base;
	struct upmc_reading totals;

	*generation = __atomic_load_n(&counter->generation, __ATOMIC_ACQUIRE);
	base = &counter->items[index].bases[*generation % 2].totals;
	/* The page's clock may be a few nanoseconds behind the kernel's. */
	if (!read_page(&counter->slots[index], &totals) || totals.running_ns <= base->running_ns)
		return false;
	*reading = upmc_reading_since(&totals, base);
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return __atomic_load_n(&counter->generation, __ATOMIC_RELAXED) == *generation;
}

/* A scaled estimate can fall, but callers subtract readings, so return the highest so far. */
static uint64_t never_lower(struct upmc_counted_item *item, unsigned int generation,
			    uint64_t estimate)
{
	uint64_t *highest = &item->bases[generation % 2].highest, tag = upmc_tag(generation);
	uint64_t seen = __atomic_load_n(highest, __ATOMIC_RELAXED);

	while (!(((seen ^ tag) | estimate) >> UPMC_TAG_SHIFT)) {
		if ((seen ^ tag) >= estimate)
			return seen ^ tag;
		if (__atomic_compare_exchange_n(highest, &seen, tag | estimate, true,
						__ATOMIC_RELAXED, __ATOMIC_RELAXED))
			break;
	}
	return estimate;
}

static __attribute__((noinline)) int read_slowly(struct upmc_counter *counter, unsigned int index,
						 uint64_t *value)
{
	struct upmc_reading readings[UPMC_MAX_GROUP], *reading = readings;
	int err = upmc_counter_check(counter, index);
	struct upmc_counted_item *item;
	unsigned int generation;

	if (err)
		return err;
	item = &counter->items[index];
	if (!read_page_since_reset(counter, index, reading, &generation)) {
		err = read_since_reset(counter, item->set, readings, &generation);
		reading += index - item->set->first_item;
	}
	if (err)
		return err;
	if (reading->state == UPMC_STATE_EVICTED)
		return upmc_fail_evicted(counter, index);
	if (!(reading->flags & UPMC_READING_COUNTED))
		return upmc_fail(ENODATA, "'%s' has not had a hardware counter yet: %s",
				 item->event->item_name, "count fewer events, or for longer");
	*value = reading->state != UPMC_STATE_MULTIPLEXED ? reading->count :
		 never_lower(item, generation, upmc_reading_estimate(reading));
	return 0;
}

/* The fast path: the counted thread reads a register, and the event was never multiplexed. */
int upmc_counter_read(struct upmc_counter *counter, unsigned int index, uint64_t *value)
{
	const struct upmc_slot *address;
	uint32_t sequence, number;
	struct upmc_slot slot;
	uint64_t count;
	bool is_whole;

	if (!likely(index < counter->nr_items))
		goto slowly;
	/* Hiding how the address was computed makes gcc load the slot in pairs of words. */
	address = &counter->slots[index];
	asm("" : "+r"(address));
	/* Load the base before the count, or another thread's reset could make it the larger. */
	slot = *address;
	if (!likely(slot.owner == thread_token))
		goto slowly;
	sequence = upmc_page_sequence(slot.page);
	is_whole = slot.page->time_enabled == slot.page->time_running;
	if (!likely(upmc_page_in_register(slot.page, &number) && is_whole))
		goto slowly;
	count = upmc_page_count(slot.page, upmc_read_register(number), slot.unused_bits);
	if (!likely(upmc_page_sequence(slot.page) == sequence))
		goto slowly;
	*value = count - slot.base;
	return 0;
slowly:
	return read_slowly(counter, index, value);
}

int upmc_counter_read_all(struct upmc_counter *counter, struct upmc_reading *readings,
			  unsigned int nr, size_t size)
{
	bool stopped = __atomic_load_n(&counter->stopped, __ATOMIC_RELAXED);
	int err = upmc_counter_check(counter, 0);
	char *out = (char *)readings;

	if (err)
		return err;
	if (size < sizeof(*readings))
		return upmc_fail(EINVAL, "%zu bytes are too few for a reading", size);
	if (nr < counter->nr_items)
		return upmc_fail(EMSGSIZE, "the counter needs room for %u readings",
				 counter->nr_items);
	for (unsigned int t = 0; t < counter->nr_sets; t++) {
		struct upmc_reading set[UPMC_MAX_GROUP];
		unsigned int generation;

		err = read_since_reset(counter, &counter->sets[t], set, &generation);
		if (err)
			return err;
		for (unsigned int i = 0; i < counter->sets[t].nr_items; i++, out += size) {
			if (stopped && set[i].state == UPMC_STATE_COUNTING)
				set[i].state = UPMC_STATE_STOPPED;
			memset(out, 0, size);
			memcpy(out, &set[i], sizeof(set[i]));
		}
	}
	return (int)counter->nr_items;
}

static const char *why_no_register(const struct upmc_counter *counter, unsigned int index)
{
	const struct perf_event_mmap_page *page = counter->slots[index].page;
	uint64_t allowed;
	uint32_t number;

	if (counter->items[index].no_register)
		return counter->items[index].no_register;
	if (counter->slots[index].owner != thread_token)
		return "only the counted thread can read its registers";
	if (upmc_page_in_register(page, &number))
		return page->cap_user_time || page->time_enabled == page->time_running ? NULL :
		       "it is multiplexed, and the kernel's clock cannot be read from user mode";
	if (!upmc_read_number(&allowed, UPMC_REGISTER_SWITCH) && !allowed)
		return "user mode may not read counters: write 1 to " UPMC_REGISTER_SWITCH;
	return "it is stopped, or waiting for a hardware counter";
}

int upmc_counter_reads_register(struct upmc_counter *counter, unsigned int index)
{
	int err = upmc_counter_check(counter, index), saved_errno = errno;
	const char *why = err ? NULL : why_no_register(counter, index);

	if (why)
		upmc_fail(0, "'%s' is read with read(2): %s",
			  counter->items[index].event->item_name, why);
	errno = saved_errno;
	return err ? err : !why;
}
