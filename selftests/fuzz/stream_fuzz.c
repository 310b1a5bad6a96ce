// SPDX-License-Identifier: GPL-2.0-only
/* What is read from /dev/pmc: as rows in every format, and as samples. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "capture.h"
#include "client/device.h"
#include "harness.h"
#include "lib/text.h"
#include "print/calls.h"
#include "sample/hotspots.h"
#include "sandbox.h"
#include "syntax.h"

#define DEVICE		"/dev/pmc"
#define NR_TARGETS	2
#define NR_COUNTERS	2

static struct upmc_device device;
/* Of the input at hand: the rows of one format, and the records that can make one. */
static uint64_t nr_rows, nr_whole_calls;

void set_up(void)
{
	put_string("/proc/kallsyms", "1000 T a;b\n2000 t in_module\t[module]\n3000 D data\n");
	put_string(DEVICE, "");
	device.fd = sandbox_open(DEVICE, O_RDONLY);
}

/* As rows_begin() would, for two targets of which the second was skipped. */
static void begin_rows(struct rows *rows)
{
	static struct function function = { .counters = { NR_COUNTERS - 1 } };
	static struct function *by_target[NR_TARGETS] = { &function };
	static struct output output;

	output.stream = stdout;
	rows->output = &output;
	rows->results.about.nr_targets = NR_TARGETS;
	rows->results.about.nr_events = NR_COUNTERS;
	rows->results.nr_events = 1;
	rows->results.by_target = by_target;
	rows->functions = allocate(NR_TARGETS, sizeof(*rows->functions));
	for (size_t i = 0; i < NR_TARGETS; i++)
		rows->functions[i] = rows->format->spell("function");
	rows->events[0] = rows->format->spell("cpu/a=1,b=2/");
	rows->format->begin(stdout, rows);
}

static const char *print_rows(enum format format)
{
	struct rows rows = {};
	int status;

	lseek(device.fd, 0, SEEK_SET);
	begin_capture();
	EXPECT(!rows_open(&rows, &device, &(struct options){ .format = format }), upmc_error());
	begin_rows(&rows);
	status = drain_some(&rows.drain);
	if (rows.format->end)
		rows.format->end(stdout, &rows);
	nr_rows = rows.nr_written;
	rows.output = NULL;
	rows.results = (struct results){ .about = rows.results.about };
	rows_free(&rows);
	return end_capture(status).out;
}

/* ASan would not see a pointer into the next record. */
static int take_sample(const struct kpmc_record *record, void *hits)
{
	EXPECT(record->values_at + record->nr_values * sizeof(uint64_t) <= record->size, "");
	nr_whole_calls += record->type == KPMC_RECORD_CALL && record->nr_values >= NR_COUNTERS;
	if (record->type != KPMC_RECORD_SAMPLE)
		return 0;
	EXPECT(record->sample.nr_kernel <= record->nr_values, "");
	hits_add(hits, record, (struct user_place){});
	return 0;
}

static void fold_samples(void)
{
	struct hits hits = {};
	struct drain drain = { .take = take_sample, .data = &hits };
	uint64_t nr_samples = 0;

	lseek(device.fd, 0, SEEK_SET);
	begin_capture();
	end_capture(drain_open(&drain, &device, &(struct options){}) ?: drain_some(&drain));
	EXPECT(!hits_name(&hits, true), "");
	for (size_t i = 0; i < hits.nr_spots; i++) {
		const char *stack = hits.spots[i].name;

		EXPECT(is_printable(stack, "") && *stack != ';' && !strstr(stack, ";;"), stack);
		nr_samples += hits.spots[i].nr_samples;
	}
	EXPECT(nr_samples == hits.nr_samples, "");
	hits_free(&hits);
	upmc_stream_close(drain.stream);
}

void fuzz(char *data, size_t size)
{
	put_file(DEVICE, data, size);
	print_rows(FORMAT_TABLE);
	expect_csv(print_rows(FORMAT_CSV));
	expect_json(print_rows(FORMAT_JSON));
	expect_json(print_rows(FORMAT_TRACE));
	nr_whole_calls = 0;
	fold_samples();
	EXPECT(nr_rows <= nr_whole_calls, "");
}
