// SPDX-License-Identifier: GPL-2.0-only
/* The ring's reader, against a model of the kernel that writes random records. */
#include <sys/param.h>

#include "harness.h"
#include "ring/buffer.h"
#include "ring/record.h"
#include "self.h"

#define NR_RECORDS	3000
#define MAX_WAITING	64
#define MAX_WORDS	(UPMC_MAX_RECORD / 8 - 1)

struct written {
	struct upmc_record record;
	uint64_t checksum;	/* of its name or its callers */
};

FIXTURE(ring) {
	struct perf_event_mmap_page *page;
	struct perf_event_attr attr;
	uint64_t words[MAX_WORDS + 1];
	unsigned int nr_words;
};

FIXTURE_VARIANT(ring) {
	size_t page_size, nr_pages;
	uint64_t start;
	bool by_frequency;
};

FIXTURE_VARIANT_ADD(ring, one_4k_page) { 4096, 1 };
FIXTURE_VARIANT_ADD(ring, two_16k_pages) { 16384, 2, 16376, true };
FIXTURE_VARIANT_ADD(ring, four_64k_pages) { 65536, 4, (1ULL << 32) - 4096 };
FIXTURE_VARIANT_ADD(ring, positions_wrap_too) { 4096, 32, UINT64_MAX - 99999, true };

FIXTURE_SETUP(ring)
{
	/* No larger than it must be, so that ASan sees a read past its end. */
	self->page = calloc(1 + variant->nr_pages, variant->page_size);
	ASSERT_NE(NULL, self->page);
	self->page->data_offset = variant->page_size;
	self->page->data_size = variant->nr_pages * variant->page_size;
	self->page->data_head = variant->start;
	self->page->data_tail = variant->start;
	self->attr = (struct perf_event_attr){ .freq = variant->by_frequency, .sample_period = 77 };
	upmc_record_request(&self->attr, true);
}

FIXTURE_TEARDOWN(ring)
{
	free(self->page);
}

static uint64_t put_word(FIXTURE_DATA(ring) * self, uint64_t word)
{
	self->words[self->nr_words++] = word;
	return word;
}

static void put_pair(FIXTURE_DATA(ring) * self, int32_t first, int32_t second)
{
	put_word(self, (uint64_t)(uint32_t)second << 32 | (uint32_t)first);
}

static void put_origin(FIXTURE_DATA(ring) * self, int32_t pid, const struct upmc_record *record)
{
	put_pair(self, pid, pid + 1);
	put_word(self, record->time_ns);
	put_pair(self, record->cpu, 0);
}

static uint64_t mix(uint64_t checksum, uint64_t value)
{
	return checksum * 1000003 + value + 1;
}

/* Mostly short, but now and then as long as the ring or the format allows. */
static unsigned int random_length(const FIXTURE_DATA(ring) * self)
{
	unsigned int most = (unsigned int)MIN(self->page->data_size / 8, MAX_WORDS) - 12;

	return random_below(50) ? random_below(20) : random_below(2) ? most : random_below(most);
}

static uint64_t put_name(FIXTURE_DATA(ring) * self)
{
	unsigned int nr_words = 1 + random_length(self), len = nr_words * 8 - 1 - random_below(8);
	unsigned char *name = memset(self->words + self->nr_words, 0, (size_t)nr_words * 8);
	uint64_t checksum = 0, word = random_word();

	for (unsigned int i = 0; i < len; i++) {
		name[i] = 1 + (word + i) % 255;
		checksum = mix(checksum, name[i]);
	}
	self->nr_words += nr_words;
	return checksum;
}

static void put_sample(FIXTURE_DATA(ring) * self, struct written *made)
{
	struct upmc_record *record = &made->record;
	unsigned int nr = random_length(self);

	record->address = put_word(self, random_word());
	put_origin(self, record->pid, record);
	record->period = self->attr.freq ? put_word(self, random_word()) : 77;
	put_word(self, nr);
	while (nr--) {
		uint64_t caller = put_word(self, nr % 7 ? random_word() >> 1 : PERF_CONTEXT_USER);

		record->nr_callers += !!(nr % 7);
		made->checksum = nr % 7 ? mix(made->checksum, caller) : made->checksum;
	}
}

/* The layouts are those in the comments of <linux/perf_event.h>. */
static struct written make_record(FIXTURE_DATA(ring) * self)
{
	static const uint32_t kernel_types[] = {
		[UPMC_RECORD_OTHER] = 999, PERF_RECORD_SAMPLE, PERF_RECORD_MMAP, PERF_RECORD_COMM,
		PERF_RECORD_FORK, PERF_RECORD_EXIT, PERF_RECORD_LOST, PERF_RECORD_THROTTLE,
	};
	struct written made = { .record.type = random_below(ARRAY_LENGTH(kernel_types)) };
	struct upmc_record *record = &made.record;
	struct perf_event_header header = { .type = kernel_types[record->type] };
	int32_t writer = (int32_t)random_below(1 << 22);

	record->time_ns = random_word();
	record->cpu = (int32_t)random_below(512);
	record->pid = writer;
	self->nr_words = 1;
	if (record->type >= UPMC_RECORD_MMAP && record->type <= UPMC_RECORD_EXIT)
		record->pid += 100;
	record->tid = record->pid + 1;

	if (record->type == UPMC_RECORD_SAMPLE) {
		put_sample(self, &made);
	} else if (record->type == UPMC_RECORD_MMAP || record->type == UPMC_RECORD_COMM) {
		put_pair(self, record->pid, record->tid);
		if (record->type == UPMC_RECORD_MMAP) {
			record->address = put_word(self, random_word());
			record->length = put_word(self, random_word());
			record->offset = put_word(self, random_word());
		}
		made.checksum = put_name(self);
	} else if (record->type == UPMC_RECORD_FORK || record->type == UPMC_RECORD_EXIT) {
		record->parent_pid = writer + 7;
		record->parent_tid = writer + 8;
		put_pair(self, record->pid, record->parent_pid);
		put_pair(self, record->tid, record->parent_tid);
		put_word(self, record->time_ns);
	} else {
		put_word(self, random_word());
		put_word(self, random_word());
		record->lost = record->type == UPMC_RECORD_LOST ? self->words[2] : 0;
	}
	if (record->type != UPMC_RECORD_SAMPLE)
		put_origin(self, writer, record);
	header.size = (uint16_t)(self->nr_words * 8);
	memcpy(self->words, &header, sizeof(header));
	return made;
}

/* A word at a time, so that it shares no arithmetic with the reader. Returns false if full. */
static bool publish(FIXTURE_DATA(ring) * self)
{
	struct perf_event_mmap_page *page = self->page;
	uint64_t *data = (uint64_t *)page + page->data_offset / 8;

	if (page->data_head - page->data_tail + 8ULL * self->nr_words > page->data_size)
		return false;
	for (unsigned int i = 0; i < self->nr_words; i++, page->data_head += 8)
		data[page->data_head % page->data_size / 8] = self->words[i];
	return true;
}

static bool reads_back(FIXTURE_DATA(ring) * self, const struct written *made)
{
	uint64_t copy[MAX_WORDS + 1], time_ns = 0, checksum = 0;
	const struct upmc_record *wanted = &made->record;
	struct upmc_record got;

	if (upmc_buffer_peek(self->page, &time_ns) != 1 || time_ns != wanted->time_ns)
		return false;
	upmc_buffer_take(self->page, copy);
	if (upmc_record_decode(&self->attr, copy, &got))
		return false;
	for (const char *c = got.name; c && *c; c++)
		checksum = mix(checksum, (unsigned char)*c);
	for (unsigned int i = 0; i < got.nr_callers; i++)
		checksum = mix(checksum, got.callers[i]);
	got.name = NULL;
	got.callers = NULL;
	return checksum == made->checksum && !memcmp(&got, wanted, sizeof(got));
}

TEST_F(ring, what_goes_in_comes_out)
{
	struct written waiting[MAX_WAITING];
	unsigned int nr_in = 0, nr_out = 0, nr_wrapped = 0;
	uint64_t time_ns;

	while (nr_in < NR_RECORDS) {
		struct written made = make_record(self);
		uint64_t at = self->page->data_head % self->page->data_size;

		while (nr_in - nr_out == MAX_WAITING || !publish(self))
			ASSERT_TRUE(reads_back(self, &waiting[nr_out++ % MAX_WAITING]));
		waiting[nr_in++ % MAX_WAITING] = made;
		nr_wrapped += at + 8ULL * self->nr_words > self->page->data_size;
		while (nr_out < nr_in && !random_below(3))
			ASSERT_TRUE(reads_back(self, &waiting[nr_out++ % MAX_WAITING]));
	}
	while (nr_out < nr_in)
		ASSERT_TRUE(reads_back(self, &waiting[nr_out++ % MAX_WAITING]));
	EXPECT_EQ(0, upmc_buffer_peek(self->page, &time_ns));
	EXPECT_LE(3, nr_wrapped);
}

/* What it points to must lie within the record. */
static bool is_sound(const struct upmc_record *record, const uint64_t *copy, unsigned int size)
{
	const char *end = (const char *)copy + size;

	return (!record->name || record->name + strlen(record->name) < end) &&
	       (!record->callers || (const char *)(record->callers + record->nr_callers) <= end);
}

TEST_F(ring, damage_is_an_error_and_no_crash)
{
	unsigned int nr_refused = 0;

	for (int round = 0; round < NR_RECORDS; round++) {
		unsigned char *bytes = (unsigned char *)self->words;
		uint64_t copy[MAX_WORDS + 1], time_ns;
		struct upmc_record record;
		int result;

		make_record(self);
		bytes[random_below(MIN(64, self->nr_words * 8))] =
			random_below(2) * random_below(256);
		self->page->data_tail = self->page->data_head;
		ASSERT_TRUE(publish(self));
		result = upmc_buffer_peek(self->page, &time_ns);
		if (result == 1) {
			unsigned int size = upmc_buffer_take(self->page, copy);

			ASSERT_LE(size, self->nr_words * 8);
			result = upmc_record_decode(&self->attr, copy, &record);
			ASSERT_TRUE(result || is_sound(&record, copy, size));
		}
		ASSERT_TRUE(!result || result == -EBADMSG);
		nr_refused += !!result;
	}
	EXPECT_LT(0, nr_refused);
}

TEST_HARNESS_MAIN
