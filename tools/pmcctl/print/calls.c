// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "calls.h"
#include "format.h"
#include "lib/text.h"

#define MAX_NAME_WIDTH 40

const struct note call_notes[] = {
	{ "rough", KPMC_RECORD_ROUGH },
	{ "shared", KPMC_RECORD_SHARED },
	{ "passed_over", KPMC_RECORD_PASSED_OVER },
	{ "ended_at_jump", KPMC_RECORD_ENDED_AT_JUMP },
	{},
};

static void find_thread(struct rows *rows, struct call *call)
{
	const struct kpmc_record *record = call->record;
	struct seen_thread *thread = &rows->seen[(uint32_t)record->tid % NR_SEEN];
	char comm[sizeof(record->comm)];

	call->thread = thread;
	call->is_new_thread = !thread->escaped || thread->tid != (uint32_t)record->tid ||
			      thread->pid != (uint32_t)record->pid ||
			      strcmp(thread->comm, record->comm) != 0;
	if (!call->is_new_thread)
		return;
	thread->pid = (uint32_t)record->pid;
	thread->tid = (uint32_t)record->tid;
	memcpy(thread->comm, record->comm, sizeof(comm));
	memcpy(comm, record->comm, sizeof(comm));
	free(thread->escaped);
	thread->escaped = rows->format->escape(make_printable(comm));
}

/* NULL unless the record has all that a row of this profile needs. */
static const struct function *function_of(const struct results *results,
					  const struct kpmc_record *record)
{
	const struct function *function = record->call.target < results->about.nr_targets ?
					  results->by_target[record->call.target] : NULL;

	for (unsigned int i = 0; function && i < results->nr_events; i++)
		if (function->counters[i] >= record->nr_values)
			return NULL;
	return function;
}

static int handle(const struct kpmc_record *record, void *data)
{
	struct rows *rows = data;
	const struct function *function;
	struct call call;

	if (record->type != KPMC_RECORD_CALL)
		return 0;
	function = function_of(&rows->results, record);
	if (!function)
		return pr_err("the module wrote a call that is not of this profile: %s",
			      "please report this");
	call.record = record;
	call.function = rows->functions[record->call.target];
	for (unsigned int i = 0; i < rows->results.nr_events; i++)
		call.costs[i] = upmc_record_values(record)[function->counters[i]];
	find_thread(rows, &call);
	rows->format->row(rows->output->stream, rows, &call);
	rows->nr_written++;
	/* Closing the output will tell of it. */
	return ferror_unlocked(rows->output->stream);
}

int rows_open(struct rows *rows, struct upmc_device *device, const struct options *options)
{
	static const struct row_format *const formats[] = {
		[FORMAT_TABLE] = &table_rows,
		[FORMAT_JSON] = &json_rows,
		[FORMAT_CSV] = &csv_rows,
		[FORMAT_TRACE] = &trace_rows,
	};

	rows->format = formats[options->format];
	rows->records = (struct records){ .handle = handle, .data = rows };
	return records_open(&rows->records, device, options);
}

int rows_begin(struct rows *rows, struct upmc_profile *profile, const struct options *options,
	       struct output *output)
{
	const struct results *results = &rows->results;
	static char buffer[1 << 16];

	if (read_results(&rows->results, profile))
		return pr_lib_err();
	rows->functions = xcalloc(results->about.nr_targets, sizeof(*rows->functions));
	rows->name_width = (int)strlen("FUNCTION");
	for (unsigned int i = 0; i < results->about.nr_targets; i++) {
		const char *label = results->by_target[i] ? results->by_target[i]->label : "";

		rows->functions[i] = rows->format->escape(label);
		rows->name_width = MAX(rows->name_width, MIN((int)strlen(label), MAX_NAME_WIDTH));
	}
	for (unsigned int i = 0; i < results->nr_events; i++)
		rows->events[i] = rows->format->escape(results->events[i]);

	if (output_open(output))
		return EXIT_FAILURE;
	rows->output = output;
	setvbuf(output->stream, buffer, _IOFBF, sizeof(buffer));
	rows->format->begin(output->stream, rows);
	return 0;
}

int rows_flush(void *data)
{
	struct rows *rows = data;

	/* Each write may be a profiled call, and so the cause of another row. */
	if (!rows->records.has_more && !rows->output->target)
		rows->records.has_failed |= fflush(rows->output->stream) != 0;
	return rows->records.has_failed;
}

int rows_end(struct rows *rows, struct upmc_profile *profile)
{
	int status = records_read_all(&rows->records);
	struct results final;
	bool has_final = !read_results(&final, profile);

	if (!has_final)
		status = pr_lib_err();
	if (!status && rows->format->end)
		rows->format->end(rows->output->stream, rows, &final);
	status |= output_close(rows->output, !status);
	rows->output = NULL;
	if (has_final)
		status |= print_warnings(&final);
	free_results(&final);
	if (!status)
		records_warn_of_loss(&rows->records, "rows", "keep fewer with --above or --every");
	return status;
}

void rows_free(struct rows *rows)
{
	if (rows->output)
		output_close(rows->output, false);
	for (unsigned int i = 0; rows->functions && i < rows->results.about.nr_targets; i++)
		free(rows->functions[i]);
	for (size_t i = 0; i < ARRAY_SIZE(rows->events); i++)
		free(rows->events[i]);
	for (size_t i = 0; i < ARRAY_SIZE(rows->seen); i++)
		free(rows->seen[i].escaped);
	free(rows->functions);
	free_results(&rows->results);
	upmc_stream_close(rows->records.stream);
}
