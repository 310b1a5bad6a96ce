// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reading counters in kprobe and kretprobe handlers.
 *
 *	insmod kpmc_kprobe_sample.ko func=vfs_read events=cycles,instructions
 *	rmmod kpmc_kprobe_sample; dmesg | tail
 *
 * A difference is all that the CPU did between the two handlers. That includes
 * the probes themselves, interrupts, and other tasks if the function sleeps.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/kpmc.h>
#include <linux/kprobes.h>
#include <linux/module.h>

static char *func = "vfs_read";
module_param(func, charp, 0444);
MODULE_PARM_DESC(func, "The function to probe");

static char *events;
module_param(events, charp, 0444);
MODULE_PARM_DESC(events, "What to count: cycles, or cpu-clock where there is no PMU");

static struct kpmc_set *set;
static atomic64_t reads, last_value, calls, refused, totals[KPMC_MAX_EVENTS];

static int on_kprobe(struct kprobe *probe, struct pt_regs *regs)
{
	u64 value;

	/* perf_event_read_value() would sleep here. */
	if (!kpmc_read(set, 0, &value)) {
		atomic64_set(&last_value, value);
		atomic64_inc(&reads);
	}
	return 0;
}

static int on_entry(struct kretprobe_instance *call, struct pt_regs *regs)
{
	/* If this fails, so does the difference. */
	kpmc_snapshot(set, (struct kpmc_snapshot *)call->data);
	return 0;
}

static int on_return(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct kpmc_snapshot now;
	u64 cost[KPMC_MAX_EVENTS];

	kpmc_snapshot(set, &now);
	for (unsigned int i = 0; i < kpmc_nr_events(set); i++) {
		/* The task may have moved to another CPU, for one. */
		if (kpmc_snapshot_diff((struct kpmc_snapshot *)call->data, &now, i, &cost[i])) {
			atomic64_inc(&refused);
			return 0;
		}
	}
	for (unsigned int i = 0; i < kpmc_nr_events(set); i++)
		atomic64_add(cost[i], &totals[i]);
	atomic64_inc(&calls);
	return 0;
}

static struct kprobe kprobe = { .pre_handler = on_kprobe };

static struct kretprobe kretprobe = {
	.entry_handler = on_entry,
	.handler = on_return,
	.data_size = sizeof(struct kpmc_snapshot),
	.maxactive = 64,
};

static int __init sample_init(void)
{
	int err;

	set = kpmc_open("kprobe_sample", events ?: "cycles", NULL);
	if (!events && set == ERR_PTR(-EOPNOTSUPP))
		set = kpmc_open("kprobe_sample", "cpu-clock", NULL);
	if (IS_ERR(set))
		return PTR_ERR(set);

	kprobe.symbol_name = func;
	kretprobe.kp.symbol_name = func;
	err = register_kprobe(&kprobe);
	if (err)
		goto close;
	err = register_kretprobe(&kretprobe);
	if (err)
		goto unregister;
	return 0;

unregister:
	unregister_kprobe(&kprobe);
close:
	pr_err("cannot probe %s: %pe\n", func, ERR_PTR(err));
	kpmc_close(set);
	return err;
}

static void __exit sample_exit(void)
{
	/* The probes first: their handlers use the set. */
	unregister_kretprobe(&kretprobe);
	unregister_kprobe(&kprobe);

	pr_info("%s: %lld calls measured, %lld not\n", func, atomic64_read(&calls),
		atomic64_read(&refused) + kretprobe.nmissed + kretprobe.kp.nmissed);
	for (unsigned int i = 0; atomic64_read(&calls) && i < kpmc_nr_events(set); i++)
		pr_info("%s: %lld in all, %lld per call\n", kpmc_event_label(set, i),
			atomic64_read(&totals[i]),
			atomic64_read(&totals[i]) / atomic64_read(&calls));
	if (atomic64_read(&reads))
		pr_info("the kprobe read %s %lld times, last as %lld\n", kpmc_event_label(set, 0),
			atomic64_read(&reads), atomic64_read(&last_value));
	kpmc_close(set);
}

module_init(sample_init);
module_exit(sample_exit);
MODULE_DESCRIPTION("Sample: reading counters in kprobe and kretprobe handlers");
MODULE_LICENSE("GPL");
