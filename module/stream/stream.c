// SPDX-License-Identifier: GPL-2.0-only
/* Making and unmaking streams. */
#include <linux/mm.h>
#include <linux/percpu.h>
#include <linux/pid_namespace.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "stream.h"

#define MAX_WAKEUP_PERCENT 50

static void wake_sleepers(struct irq_work *work)
{
	wake_up_interruptible_all(&container_of(work, struct kpmc_stream, wakeup)->sleepers);
}

static int choose_size(struct kpmc_ioc_stream_open *terms)
{
	if (terms->flags || terms->reserved)
		return -EINVAL;
	if (!terms->bytes)
		terms->bytes = clamp_t(u64, SZ_64M / num_present_cpus(), SZ_256K, SZ_4M);
	if (terms->bytes < KPMC_MIN_BUFFER || terms->bytes > KPMC_MAX_BUFFER ||
	    terms->wakeup_percent > MAX_WAKEUP_PERCENT)
		return -ERANGE;
	terms->bytes = ALIGN(terms->bytes, sizeof(u64));
	if ((terms->bytes >> PAGE_SHIFT) * num_present_cpus() > totalram_pages() / 4)
		return -EDQUOT;
	return 0;
}

static bool alloc_rings(struct kpmc_stream *stream, unsigned long bytes)
{
	int cpu;

	for_each_present_cpu(cpu) {
		struct kpmc_lane *lane = per_cpu_ptr(stream->lanes, cpu);

		/* kvmalloc() would round the spare room up to a huge page. */
		lane->ring = __vmalloc(bytes + KPMC_MAX_RECORD, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
		if (!lane->ring)
			return false;
		lane->bytes = bytes;
	}
	return true;
}

static void free_rings(struct kpmc_stream *stream)
{
	int cpu;

	for_each_possible_cpu(cpu)
		vfree(per_cpu_ptr(stream->lanes, cpu)->ring);
}

struct kpmc_stream *kpmc_stream_create(struct kpmc_ioc_stream_open *terms)
{
	int err = choose_size(terms);
	struct kpmc_stream *stream;

	if (err)
		return ERR_PTR(err);
	stream = kzalloc(sizeof(*stream), GFP_KERNEL_ACCOUNT);
	if (!stream)
		return ERR_PTR(-ENOMEM);
	init_irq_work(&stream->wakeup, wake_sleepers);
	init_waitqueue_head(&stream->sleepers);
	mutex_init(&stream->read_lock);
	stream->pid_ns = get_pid_ns(task_active_pid_ns(current));
	stream->wakeup_bytes = div_u64(terms->bytes * terms->wakeup_percent, 100) ?: 1;
	stream->lanes = alloc_percpu_gfp(struct kpmc_lane, GFP_KERNEL_ACCOUNT);
	if (stream->lanes && alloc_rings(stream, terms->bytes))
		return stream;
	kpmc_stream_destroy(stream);
	return ERR_PTR(-ENOMEM);
}

void kpmc_stream_destroy(struct kpmc_stream *stream)
{
	if (!stream)
		return;
	irq_work_sync(&stream->wakeup);
	if (stream->lanes)
		free_rings(stream);
	free_percpu(stream->lanes);
	put_pid_ns(stream->pid_ns);
	mutex_destroy(&stream->read_lock);
	kfree(stream);
}

void kpmc_stream_status(struct kpmc_stream *stream, struct kpmc_ioc_stream_status *status)
{
	int cpu;

	status->produced = 0;
	status->lost = 0;
	for_each_possible_cpu(cpu) {
		status->lost += local_read(&per_cpu_ptr(stream->lanes, cpu)->lost);
		status->produced += local_read(&per_cpu_ptr(stream->lanes, cpu)->produced);
	}
}
