// SPDX-License-Identifier: GPL-2.0-only
/*
 * A handler every so many events, on every CPU. It counts the samples that fall in user
 * mode, and reads a second event as it goes. Unloading prints what it found.
 *
 *	insmod kpmc_sampler_sample.ko event=cycles period=1000000 other=instructions
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/kpmc.h>
#include <linux/module.h>
#include <linux/ptrace.h>

static char *event = "cpu-clock";
module_param(event, charp, 0444);
MODULE_PARM_DESC(event, "The event to sample");

static unsigned long period = 1000000;
module_param(period, ulong, 0444);
MODULE_PARM_DESC(period, "How many of it make a sample");

static char *other = "context-switches";
module_param(other, charp, 0444);
MODULE_PARM_DESC(other, "An event to read at each sample");

static struct kpmc_sampler *sampler;
static struct kpmc_set *set;
static atomic64_t nr_in_user, nr_read, last_value;

/* It may be in an NMI. */
static void on_sample(const struct kpmc_sample *sample, void *data)
{
	u64 value;

	if (user_mode(sample->regs))
		atomic64_inc(&nr_in_user);
	if (!kpmc_read(data, 0, &value)) {
		atomic64_inc(&nr_read);
		atomic64_set(&last_value, value);
	}
}

static int __init sample_init(void)
{
	struct kpmc_sampler_opts opts = { .period = period, .handler = on_sample };

	set = kpmc_open("sampler_sample.other", other, NULL);
	if (IS_ERR(set))
		return PTR_ERR(set);
	opts.data = set;
	sampler = kpmc_sampler_open("sampler_sample", event, &opts);
	if (IS_ERR(sampler))
		kpmc_close(set);
	return PTR_ERR_OR_ZERO(sampler);
}

static void __exit sample_exit(void)
{
	struct kpmc_sampler_status status;

	kpmc_sampler_stop(sampler);
	kpmc_sampler_status(sampler, &status);
	/* First, because its handler reads the set. */
	kpmc_sampler_close(sampler);
	kpmc_close(set);
	pr_info("%s: %llu samples, %lld in user mode, throttled %llu times\n", event,
		status.samples, atomic64_read(&nr_in_user), status.throttles);
	pr_info("%s was read %lld times, last as %lld\n", other, atomic64_read(&nr_read),
		atomic64_read(&last_value));
}

module_init(sample_init);
module_exit(sample_exit);
MODULE_DESCRIPTION("Sampling with kpmc");
MODULE_LICENSE("GPL");
