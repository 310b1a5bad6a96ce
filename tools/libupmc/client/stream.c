// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reading the module's records. */
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "device.h"
#include "error.h"
#include "opts.h"
#include "stream.h"

#define MIN_OPTS_SIZE UPMC_END_OF(struct upmc_stream_opts, bytes)

static int explain_open(int err)
{
	switch (err) {
	case -ERANGE:
		return upmc_fail(ERANGE, "a CPU's buffer holds from %d KiB to %d GiB, %s",
				 KPMC_MIN_BUFFER >> 10, KPMC_MAX_BUFFER >> 30,
				 "and wakes its reader by half full");
	case -EDQUOT:
		return upmc_fail(EDQUOT, "the buffers would take over a quarter of the memory: %s",
				 "make them smaller");
	case -EEXIST:
		return upmc_fail(EEXIST, "this device has had its stream: open another device");
	default:
		return upmc_fail_ioctl(err, "make the buffers for records");
	}
}

static int open_in_kernel(struct upmc_device *device, const struct upmc_stream_opts *opts)
{
	struct kpmc_ioc_stream_open arg = {
		.size = sizeof(arg),
		.bytes = opts->bytes,
		.wakeup_percent = opts->wakeup_percent,
	};
	int err = upmc_ioctl(device, KPMC_IOC_STREAM_OPEN, &arg);

	if (!err && fcntl(device->fd, F_SETFL, fcntl(device->fd, F_GETFL) | O_NONBLOCK))
		err = -errno;
	return err ? explain_open(err) : 0;
}

struct upmc_stream *upmc_stream_open(struct upmc_device *device,
				     const struct upmc_stream_opts *opts)
{
	struct upmc_stream *stream = calloc(1, sizeof(*stream));
	struct upmc_stream_opts ours;

	if (!stream) {
		upmc_no_memory();
		return NULL;
	}
	stream->device = device;
	if (!upmc_copy_opts(&ours, sizeof(ours), MIN_OPTS_SIZE, opts) &&
	    !open_in_kernel(device, &ours))
		return stream;
	free(stream);
	return NULL;
}

void upmc_stream_close(struct upmc_stream *stream)
{
	free(stream);
}

int upmc_stream_fd(const struct upmc_stream *stream)
{
	return stream->device->fd;
}

/* Callers index by these fields, so they are checked once, here. */
static bool is_well_formed(const struct kpmc_record *record, size_t room)
{
	if (room < sizeof(*record) || record->size > room ||
	    (record->size | record->values_at) % sizeof(uint64_t))
		return false;
	if (record->values_at < sizeof(*record) ||
	    record->values_at + record->nr_values * sizeof(uint64_t) > record->size)
		return false;
	if (record->type == KPMC_RECORD_SAMPLE && record->sample.nr_kernel > record->nr_values)
		return false;
	return memchr(record->comm, '\0', sizeof(record->comm));
}

int upmc_stream_next(struct upmc_stream *stream, const struct kpmc_record **record)
{
	const struct kpmc_record *next;

	if (stream->next == stream->end) {
		ssize_t got = TEMP_FAILURE_RETRY(read(stream->device->fd, stream->batch,
						      sizeof(stream->batch)));

		if (got <= 0)
			return !got || errno == EAGAIN ? 0 :
							 upmc_fail_ioctl(-errno, "read records");
		stream->next = 0;
		stream->end = (size_t)got;
	}
	next = (const void *)&stream->batch[stream->next / sizeof(uint64_t)];
	if (!is_well_formed(next, stream->end - stream->next)) {
		/* There is no telling where the one after it starts. */
		stream->next = stream->end;
		return upmc_fail(EBADMSG, "the stream holds a malformed record");
	}
	*record = next;
	stream->next += next->size;
	return 1;
}

int upmc_stream_status(struct upmc_stream *stream, struct kpmc_ioc_stream_status *arg)
{
	int err = upmc_ioctl(stream->device, KPMC_IOC_STREAM_STATUS, arg);

	return err ? upmc_fail_ioctl(err, "count the records") : 0;
}
