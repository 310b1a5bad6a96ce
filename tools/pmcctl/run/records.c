// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "print/message.h"
#include "records.h"

/* Each wake-up is an interrupt, which disturbs the call that it lands in. */
#define WAKEUP_PERCENT	10
#define BATCH		4096

int records_open(struct records *records, struct upmc_device *device, uint64_t buffer_bytes)
{
	const struct upmc_stream_opts opts = {
		.size = sizeof(opts),
		.wakeup_percent = WAKEUP_PERCENT,
		.bytes = buffer_bytes,
	};

	records->stream = upmc_stream_open(device, &opts);
	return records->stream ? 0 : pr_lib_err();
}

int records_read_batch(struct records *records)
{
	const struct kpmc_record *record;
	int found = 1;

	for (int i = 0; !records->has_failed && i < BATCH; i++) {
		found = upmc_stream_next(records->stream, &record);
		if (found <= 0)
			break;
		if (record->type == KPMC_RECORD_LOST) {
			records->nr_lost += record->lost;
		} else {
			records->nr_read++;
			records->has_failed = records->handle(record, records->data);
		}
	}
	if (found < 0)
		records->has_failed = pr_lib_err();
	records->has_more = found > 0;
	return records->has_failed;
}

int records_read_all(struct records *records)
{
	struct kpmc_ioc_stream_status status = { .size = sizeof(status) };

	while (!records_read_batch(records) && records->has_more)
		continue;
	if (records->has_failed)
		return records->has_failed;
	if (upmc_stream_status(records->stream, &status))
		return pr_lib_err();
	if (status.produced != records->nr_read + records->nr_lost)
		return pr_err("of %llu records, %" PRIu64 " came and %" PRIu64 " were lost: %s",
			      status.produced, records->nr_read, records->nr_lost,
			      "please report this");
	return 0;
}

void records_warn_of_loss(const struct records *records, const char *what, const char *remedy)
{
	if (records->nr_lost)
		pr_warn("%" PRIu64 " of %" PRIu64 " %s were lost to a full buffer: %s%s",
			records->nr_lost, records->nr_read + records->nr_lost, what,
			"raise --buffer, or ", remedy);
}
