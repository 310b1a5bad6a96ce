// SPDX-License-Identifier: GPL-2.0-only
/*
 * Creating perf events. The kernel's constructor skips the checks that the
 * system call makes, so the attributes are built here from a few fields only.
 */
#include <linux/device.h>
#include <linux/gfp.h>
#include <linux/perf_event.h>
#include <linux/slab.h>

#include "common/events.h"
#include "compat/perf.h"
#include "event.h"
#include "lib/worker.h"
#include "read_atomic.h"

/* perf does not export its bus, but every event's PMU is a device on it. */
static struct device *find_software_pmu(void)
{
	static struct device *found;
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};
	struct device *dev = READ_ONCE(found);
	struct perf_event *event;

	if (dev)
		return dev;
	event = perf_event_create_kernel_counter(&attr, -1, current, NULL, NULL);
	if (IS_ERR(event))
		return ERR_CAST(event);
	/* The software PMU is built in, so its device outlives the event. */
	dev = event->pmu->dev;
	perf_event_release_kernel(event);
	WRITE_ONCE(found, dev);
	return dev ?: ERR_PTR(-EOPNOTSUPP);
}

int kpmc_pmu_check_type(u32 type)
{
	/* Their configs are user pointers, and creating an event plants a probe. */
	static const char *const probe_pmus[] = { "kprobe", "uprobe" };
	struct device *software;

	if (type < PERF_TYPE_MAX)
		return type == PERF_TYPE_BREAKPOINT ? -EOPNOTSUPP : 0;

	software = find_software_pmu();
	if (IS_ERR(software))
		return PTR_ERR(software);
	for (unsigned int i = 0; i < ARRAY_SIZE(probe_pmus); i++) {
		struct device *dev = bus_find_device_by_name(software->bus, NULL, probe_pmus[i]);
		const struct pmu *pmu = dev ? dev_get_drvdata(dev) : NULL;
		bool refused = pmu && pmu->type == type;

		put_device(dev);
		if (refused)
			return -EOPNOTSUPP;
	}
	return 0;
}

static struct device_attribute *find_cpumask(const struct attribute_group *const *groups)
{
	for (; groups && *groups; groups++) {
		if ((*groups)->name)
			continue;
		for (struct attribute *const *attr = (*groups)->attrs; attr && *attr; attr++)
			if (!strcmp((*attr)->name, "cpumask"))
				return container_of(*attr, struct device_attribute, attr);
	}
	return NULL;
}

/*
 * CPUs that share a PMU would each report its whole count. Some drivers move
 * the event to the CPU in charge; the others say who that is only through
 * their "cpumask" attribute.
 */
static int check_cpu(const struct perf_event *event, int cpu)
{
	struct device *dev = event->pmu->dev;
	struct device_attribute *attr;
	cpumask_var_t in_charge;
	char *page;
	int err = 0;

	if (READ_ONCE(event->cpu) != cpu)
		return -EREMOTE;
	/* The clocks' PMUs have -1 for a device. */
	if (IS_ERR_OR_NULL(dev) || cpu < 0 || event->attr.type < PERF_TYPE_MAX)
		return 0;
	attr = find_cpumask(dev->groups) ?: find_cpumask(dev->bus->dev_groups);
	if (!attr)
		return 0;

	if (!zalloc_cpumask_var(&in_charge, GFP_KERNEL_ACCOUNT))
		return -ENOMEM;
	page = (char *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
	if (!page)
		err = -ENOMEM;
	else if (attr->show(dev, attr, page) > 0 && !cpulist_parse(page, in_charge) &&
		 !cpumask_test_cpu(cpu, in_charge))
		err = -EREMOTE;
	free_page((unsigned long)page);
	free_cpumask_var(in_charge);
	return err;
}

static int check_pmu(const struct perf_event *event, int cpu)
{
	int unusable = PERF_PMU_CAP_ITRACE;

	/* An instruction tracer counts nothing, and a PMU with no interrupt cannot sample. */
	if (event->attr.sample_period)
		unusable |= PERF_PMU_CAP_NO_INTERRUPT;
	if (kpmc_is_revoked(event) || (event->pmu->capabilities & unusable))
		return -EOPNOTSUPP;
	return check_cpu(event, cpu);
}

bool kpmc_pmu_has_moved(struct perf_event *event, int cpu)
{
	int err;

	kpmc_pmu_hold(event);
	err = check_pmu(event, cpu);
	kpmc_pmu_let_go(event);
	return err == -EREMOTE;
}

/* Drivers have many ways to say "not that event". */
static int translate_error(int err)
{
	switch (err) {
	case -ENOENT:
	case -ENODEV:
	case -ENXIO:
	case -EINVAL:
		return -EOPNOTSUPP;
	default:
		return err;
	}
}

/*
 * A trace event can be a kprobe or uprobe, which its first counter arms and its last
 * removes. Removing one can fail in a task that has been killed, so a worker does both.
 */
static int run_for(u32 type, int (*function)(void *data), void *data)
{
	return type == PERF_TYPE_TRACEPOINT ? kpmc_in_worker(function, data) : function(data);
}

struct create_args {
	struct perf_event_attr attr;
	int cpu;
	struct task_struct *task;
	struct kpmc_sampling *sampling;
	struct perf_event *event;
};

static int create_kernel_counter(void *data)
{
	struct create_args *args = data;
	perf_overflow_handler_t on_overflow = args->sampling ? args->sampling->on_overflow : NULL;

	args->event = perf_event_create_kernel_counter(&args->attr, args->cpu, args->task,
						       on_overflow, args->sampling);
	return 0;
}

static struct perf_event *create_event(const struct kpmc_set *set, const struct kpmc_event *spec,
				       int cpu, bool pinned, struct kpmc_sampling *sampling)
{
	struct create_args args = {
		.attr = {
			.size = sizeof(args.attr),
			.disabled = !kpmc_is_always_enabled(set) || (set->flags & KPMC_SET_ON_EXEC),
			.inherit = !!(set->flags & KPMC_SET_INHERIT),
			.enable_on_exec = !!(set->flags & KPMC_SET_ON_EXEC),
		},
		.cpu = cpu,
		.task = set->task,
		.sampling = sampling,
	};

	kpmc_fill_attr(spec, &args.attr);
	args.attr.pinned = pinned;
	if (sampling) {
		args.attr.sample_period = sampling->rate;
		args.attr.freq = sampling->is_frequency;
	}
	run_for(spec->type, create_kernel_counter, &args);
	return args.event;
}

static struct kpmc_perf *create(const struct kpmc_set *set, const struct kpmc_event *spec, int cpu,
				bool pinned, struct kpmc_sampling *sampling)
{
	struct kpmc_perf *perf = kzalloc(sizeof(*perf), GFP_KERNEL_ACCOUNT);
	int err;

	if (!perf)
		return ERR_PTR(-ENOMEM);
	perf->event = create_event(set, spec, cpu, pinned, sampling);
	if (IS_ERR(perf->event)) {
		err = translate_error(PTR_ERR(perf->event));
		kfree(perf);
		return ERR_PTR(err);
	}

	kpmc_pmu_hold(perf->event);
	err = check_pmu(perf->event, cpu);
	if (!err) {
		perf->path = kpmc_initial_path(spec, perf->event);
		perf->is_software = perf->event->pmu->task_ctx_nr == perf_sw_context;
		perf->core_type = kpmc_core_type(perf->event->pmu);
		if (perf->event->pmu->task_ctx_nr == perf_hw_context)
			perf->core_pmu = perf->event->pmu->type;
	}
	kpmc_pmu_let_go(perf->event);
	if (!err)
		return perf;
	kpmc_perf_release(perf);
	return ERR_PTR(err);
}

struct kpmc_perf *kpmc_perf_create(const struct kpmc_set *set, const struct kpmc_event *spec,
				   int cpu, bool pinned)
{
	struct kpmc_perf *perf = create(set, spec, cpu, pinned, set->sampling);

	for (unsigned int i = 0; perf == ERR_PTR(-EOPNOTSUPP) && i < set->nr_alternatives; i++) {
		struct kpmc_event other = set->events[set->nr_events + i];

		other.flags = spec->flags;
		if (!strcmp(other.label, spec->label))
			perf = create(set, &other, cpu, pinned, set->sampling);
	}
	return perf;
}

struct kpmc_perf *kpmc_perf_create_refclock(const struct kpmc_set *set,
					    const struct kpmc_event *spec)
{
	return create(set, spec, -1, false, NULL);
}

static int release_event(void *event)
{
	return perf_event_release_kernel(event);
}

void kpmc_perf_release(struct kpmc_perf *perf)
{
	if (IS_ERR_OR_NULL(perf))
		return;
	run_for(perf->event->attr.type, release_event, perf->event);
	kfree(perf);
}

void kpmc_perf_release_all(struct list_head *list)
{
	struct kpmc_perf *perf, *next;

	list_for_each_entry_safe(perf, next, list, node) {
		list_del(&perf->node);
		kpmc_perf_release(perf);
	}
}
