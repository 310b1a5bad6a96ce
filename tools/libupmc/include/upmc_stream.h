/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * libupmc: samples and calls from the kpmc module, one record each. The rules are
 * those of <upmc.h>, and the kpmc_* structs are described in <linux/kpmc_stream.h>.
 */
#ifndef UPMC_STREAM_H
#define UPMC_STREAM_H

#include <linux/kpmc_stream.h>
#include <upmc.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct upmc_stream;
struct upmc_sampler;

/* Zero is the default of every field. */
struct upmc_stream_opts {
	uint32_t size;
	uint32_t wakeup_percent;	/* poll() waits until a buffer is so full */
	uint64_t bytes;			/* of each CPU's buffer */
};

/* A device gets one stream in its life. Its samplers and per-call profiles write to that. */
struct upmc_stream *upmc_stream_open(struct upmc_device *device,
				     const struct upmc_stream_opts *opts);
/* Frees the handle; the buffers go with the device. NULL is ignored. */
void upmc_stream_close(struct upmc_stream *stream);
/* For poll(), once upmc_stream_next() has returned 0. It stays the device's. */
int upmc_stream_fd(const struct upmc_stream *stream);
/*
 * Returns 1 with the oldest record, which lasts until the next call, or 0 if there
 * is none now. It never blocks. Only one thread at a time may call it. A record's
 * values lie within it: a malformed one gives -EBADMSG, and costs those read with it.
 */
int upmc_stream_next(struct upmc_stream *stream, const struct kpmc_record **record);
/* The ioctl of that name. You set the size. */
int upmc_stream_status(struct upmc_stream *stream, struct kpmc_ioc_stream_status *arg);

static inline const __u64 *upmc_record_values(const struct kpmc_record *record)
{
	return (const __u64 *)record + record->values_at / sizeof(__u64);
}

/* With neither cpus nor tid, it samples every CPU. */
struct upmc_sampler_opts {
	uint32_t size;
	uint32_t flags;		/* as in struct kpmc_ioc_sampler_open */
	const char *cpus;	/* such as "0-3,6" */
	int64_t tid;
	uint64_t period;
	uint64_t frequency;
};

struct upmc_sampler *upmc_sampler_open(struct upmc_stream *stream, const struct upmc_event *event,
				       const struct upmc_sampler_opts *opts);
/* Close it before its stream. NULL is ignored. */
void upmc_sampler_close(struct upmc_sampler *sampler);
int upmc_sampler_start(struct upmc_sampler *sampler);
int upmc_sampler_stop(struct upmc_sampler *sampler);
/* The ioctl of that name. It fills in the id, which is its records' source, and you the size. */
int upmc_sampler_status(struct upmc_sampler *sampler, struct kpmc_ioc_sampler_status *arg);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* UPMC_STREAM_H */
