// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "per_call.h"
#include "print/format.h"
#include "print/message.h"

static int handle_record(const struct kpmc_record *record, void *printer)
{
	return print_call(printer, record);
}

int per_call_open(struct per_call *per_call, struct upmc_device *device, uint64_t buffer_bytes)
{
	per_call->records = (struct records){ .handle = handle_record, .data = &per_call->printer };
	return records_open(&per_call->records, device, buffer_bytes);
}

int per_call_begin(struct per_call *per_call, struct upmc_profile *profile,
		   const struct call_format *format, struct output *output)
{
	static char buffer[1 << 16];

	if (read_results(&per_call->results, profile))
		return pr_lib_err();
	if (output_open(output))
		return EXIT_FAILURE;
	per_call->output = output;
	setvbuf(output->stream, buffer, _IOFBF, sizeof(buffer));
	call_printer_begin(&per_call->printer, output->stream, format, &per_call->results);
	return 0;
}

int per_call_flush(struct per_call *per_call)
{
	/* Our write may be a profiled call that causes another row, so flush only if it helps. */
	if (!per_call->records.has_more && !per_call->output->target)
		per_call->records.has_failed |= fflush(per_call->output->stream) != 0;
	return per_call->records.has_failed;
}

int per_call_end(struct per_call *per_call, struct upmc_profile *profile)
{
	int status = records_read_all(&per_call->records);
	struct results final;
	bool has_final = !read_results(&final, profile);

	if (!has_final)
		status = pr_lib_err();
	if (!status)
		call_printer_end(&per_call->printer, &final, per_call->records.nr_lost);
	status |= output_close(per_call->output, !status);
	per_call->output = NULL;
	if (has_final)
		status |= print_warnings(&final);
	free_results(&final);
	if (!status)
		records_warn_of_loss(&per_call->records, "rows",
				     "keep fewer with --above or --every");
	return status;
}

void per_call_free(struct per_call *per_call)
{
	if (per_call->output)
		output_close(per_call->output, false);
	call_printer_free(&per_call->printer);
	free_results(&per_call->results);
	upmc_stream_close(per_call->records.stream);
}
