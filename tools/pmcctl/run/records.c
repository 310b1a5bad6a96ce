// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "records.h"

/* Each wake-up is an interrupt, which disturbs the call that it lands in. */
#define WAKEUP_PERCENT	10
#define BATCH		4096

int drain_open(struct drain *drain, struct upmc_device *device, const struct options *options)
{
	const struct upmc_stream_opts opts = {
		.size = sizeof(opts),
		.wakeup_percent = WAKEUP_PERCENT,
		.bytes = options->buffer_bytes,
	};

	drain->stream = upmc_stream_open(device, &opts);
	return drain->stream ? 0 : complain_of_library();
}

int drain_some(struct drain *drain)
{
	const struct kpmc_record *record;
	int found = 1;

	for (int i = 0; !drain->has_failed && i < BATCH; i++) {
		found = upmc_stream_next(drain->stream, &record);
		if (found <= 0)
			break;
		if (record->type == KPMC_RECORD_LOST) {
			drain->nr_lost += record->lost;
		} else {
			drain->nr_taken++;
			drain->has_failed = drain->take(record, drain->data);
		}
	}
	if (found < 0)
		drain->has_failed = complain_of_library();
	drain->has_more = found > 0;
	return drain->has_failed;
}

int drain_all(struct drain *drain)
{
	struct kpmc_ioc_stream_status status = { .size = sizeof(status) };

	while (!drain_some(drain) && drain->has_more)
		continue;
	if (drain->has_failed)
		return drain->has_failed;
	if (upmc_stream_status(drain->stream, &status))
		return complain_of_library();
	if (status.produced != drain->nr_taken + drain->nr_lost)
		return complain("of %llu records, %" PRIu64 " came and %" PRIu64 " were lost: %s",
				status.produced, drain->nr_taken, drain->nr_lost,
				"please report this");
	return 0;
}

void drain_warn_of_loss(const struct drain *drain, const char *what, const char *remedy)
{
	if (drain->nr_lost)
		complain("WARNING: %" PRIu64 " of %" PRIu64 " %s were lost to a full buffer: %s%s",
			 drain->nr_lost, drain->nr_taken + drain->nr_lost, what,
			 "raise --buffer, or ", remedy);
}
