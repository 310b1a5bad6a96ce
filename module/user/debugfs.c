// SPDX-License-Identifier: GPL-2.0-only
/*
 * /sys/kernel/debug/pmc. Lockdown lets a file be opened only if it is
 * read-only and has no ioctl or mmap.
 */
#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "common/names.h"
#include "counter/control.h"
#include "counter/default_set.h"
#include "counter/read_sleeping.h"
#include "counter/registry.h"
#include "debugfs.h"
#include "profile_files.h"

static struct dentry *directory;

static void show_event(struct seq_file *file, struct kpmc_set *set, unsigned int index, int cpu)
{
	struct kpmc_reading reading;

	/* The set is not on this CPU, or has just been closed. */
	if (kpmc_set_read(set, index, cpu, &reading))
		return;

	if (cpu != KPMC_CPU_TOTAL)
		seq_printf(file, "cpu%d", cpu);
	else if (set->task)
		seq_puts(file, "task");
	else
		seq_puts(file, reading.flags & KPMC_READING_PARTIAL ? "some" : "all");
	seq_printf(file, " %s %s ", set->name, set->events[index].label);
	if (reading.flags & KPMC_READING_COUNTED)
		seq_printf(file, "%llu", reading.count);
	else
		seq_putc(file, '-');
	seq_printf(file, " %llu %llu %s\n", reading.enabled_ns, reading.running_ns,
		   kpmc_state_name(reading.state));
}

/* A record for each set. The position is the lowest id not yet shown. */
static void *sets_start(struct seq_file *file, loff_t *pos)
{
	struct kpmc_set *set = kpmc_find_after(*pos ? *pos - 1 : 0);

	if (set)
		*pos = set->id;
	return set;
}

static void sets_stop(struct seq_file *file, void *set)
{
	if (set)
		kpmc_set_put(set);
}

static void *sets_next(struct seq_file *file, void *set, loff_t *pos)
{
	sets_stop(file, set);
	++*pos;
	return sets_start(file, pos);
}

static int counters_show(struct seq_file *file, void *record)
{
	struct kpmc_set *set = record;

	kpmc_default_set_wake(set);
	kpmc_set_flush_restore(set);
	for (unsigned int i = 0; i < set->nr_events; i++)
		show_event(file, set, i, (long)file->private);
	return 0;
}

static const struct seq_operations counters_sops = {
	.start = sets_start,
	.next = sets_next,
	.stop = sets_stop,
	.show = counters_show,
};
DEFINE_SEQ_ATTRIBUTE(counters);

static int gaps_show(struct seq_file *file, void *record)
{
	struct kpmc_set *set = record;

	kpmc_set_flush_restore(set);
	mutex_lock(&set->lock);
	kpmc_for_each_counter(set, counter)
		if (counter->has_gap)
			seq_printf(file, "cpu%d %s %s\n", counter->cpu, set->name,
				   set->events[counter->index].label);
	mutex_unlock(&set->lock);
	return 0;
}

static const struct seq_operations gaps_sops = {
	.start = sets_start,
	.next = sets_next,
	.stop = sets_stop,
	.show = gaps_show,
};
DEFINE_SEQ_ATTRIBUTE(gaps);

void kpmc_debugfs_init(void)
{
	char name[16];
	int cpu;

	directory = debugfs_create_dir("pmc", NULL);
	for_each_possible_cpu(cpu) {
		snprintf(name, sizeof(name), "cpu%d", cpu);
		debugfs_create_file(name, 0444, directory, (void *)(long)cpu, &counters_fops);
	}
	debugfs_create_file("totals", 0444, directory, (void *)(long)KPMC_CPU_TOTAL,
			    &counters_fops);
	debugfs_create_file("gaps", 0444, directory, NULL, &gaps_fops);
	kpmc_profile_files_create(directory);
}

void kpmc_debugfs_exit(void)
{
	debugfs_remove(directory);
}
