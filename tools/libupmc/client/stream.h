/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef UPMC_STREAM_PRIVATE_H
#define UPMC_STREAM_PRIVATE_H

#include <upmc_stream.h>

#define UPMC_BATCH_BYTES 65536

struct upmc_stream {
	struct upmc_device *device;
	size_t next, end;	/* in the batch */
	uint64_t batch[UPMC_BATCH_BYTES / sizeof(uint64_t)];
};

#endif
