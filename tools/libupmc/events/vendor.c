// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The names in vendors' manuals. libpfm4 is loaded only when one is met: relocating
 * its tables would cost every program megabytes and milliseconds.
 */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <perfmon/pfmlib_perf_event.h>
#include <pthread.h>

#include "common/port.h"
#include "error.h"
#include "system.h"
#include "util/near.h"
#include "vendor.h"

/* Constant after load(). */
static struct {
	typeof(pfm_get_os_event_encoding) *get_os_event_encoding;
	typeof(pfm_get_event_info) *get_event_info;
	typeof(pfm_get_event_attr_info) *get_event_attr_info;
	typeof(pfm_get_event_next) *get_event_next;
	typeof(pfm_get_pmu_info) *get_pmu_info;
	typeof(pfm_initialize) *initialize;
	typeof(pfm_strerror) *strerror;
	bool ready;
} pfm;

#define FIND(library, name) (pfm.name = dlsym(library, "pfm_" #name))

static void load(void)
{
	void *library = dlopen("libpfm.so.4", RTLD_NOW | RTLD_LOCAL);

	pfm.ready = library && FIND(library, get_os_event_encoding) &&
		    FIND(library, get_event_info) && FIND(library, get_event_attr_info) &&
		    FIND(library, get_event_next) && FIND(library, get_pmu_info) &&
		    FIND(library, initialize) && FIND(library, strerror) &&
		    pfm.initialize() == PFM_SUCCESS;
}

bool upmc_has_libpfm(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return pfm.ready;
}

static int encode(const char *name, int default_modes, struct perf_event_attr *attr)
{
	/* libpfm4 promises nothing about threads. */
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	pfm_perf_encode_arg_t arg = { .size = sizeof(arg), .attr = attr };
	int result;

	*attr = (struct perf_event_attr){ .size = sizeof(*attr) };
	pthread_mutex_lock(&lock);
	result = pfm.get_os_event_encoding(name, default_modes, PFM_OS_PERF_EVENT_EXT, &arg);
	pthread_mutex_unlock(&lock);
	return result;
}

/* It leaves exclude_hv clear where the hardware has no such mode. */
static unsigned int modes_of(const struct perf_event_attr *attr)
{
	unsigned int modes = (attr->exclude_user ? 0 : UPMC_EVENT_USER) |
			     (attr->exclude_kernel ? 0 : UPMC_EVENT_KERNEL);

	return modes ? modes : UPMC_EVENT_HYPERVISOR;
}

static int explain(const char *name, int result)
{
	struct upmc_near near = { .wanted = name };

	upmc_walk_vendor_events(upmc_near_visit, &near);
	return upmc_fail(EINVAL, "libpfm4 refuses '%.*s' (%s): %s", UPMC_QUOTE_MAX, name,
			 pfm.strerror(result),
			 upmc_near_question(&near, "'pmcctl list vendor' shows what it knows"));
}

/* Returns libpfm4's result. */
static int encode_event(const char *name, struct upmc_event *event)
{
	struct perf_event_attr attr, in_kernel;
	int result = encode(name, PFM_PLM3, &attr);

	if (result == PFM_SUCCESS)
		result = encode(name, PFM_PLM0, &in_kernel);
	if (attr.type == PERF_TYPE_TRACEPOINT)
		return PFM_ERR_NOTFOUND;
	if (result != PFM_SUCCESS)
		return result;

	event->type = attr.type;
	event->config = attr.config;
	event->config1 = attr.config1;
	event->config2 = attr.config2;
	event->precise_ip = attr.precise_ip;
	*(attr.freq ? &event->frequency : &event->period) = attr.sample_period;
	/* Modes that the default does not change are the name's, or its PMU has none. */
	if (modes_of(&attr) == modes_of(&in_kernel))
		event->flags |= modes_of(&attr);
	if (attr.exclude_host && !attr.exclude_guest)
		event->flags |= UPMC_EVENT_GUEST;
	if (attr.exclusive)
		event->flags |= UPMC_EVENT_EXCLUSIVE;
	return PFM_SUCCESS;
}

int upmc_encode_vendor(const char *name, struct upmc_event *event)
{
	int result;

	/* libpfm4 would pass over what follows a comma or a space. */
	if (name[strcspn(name, ", \t\n\v\f\r")] || !upmc_has_libpfm())
		return -ENOENT;
	result = encode_event(name, event);
	if (result == PFM_ERR_NOTFOUND)
		return -ENOENT;
	return result == PFM_SUCCESS ? 0 : explain(name, result);
}

/* Finds the first of this machine's PMUs from *@id on, and moves *@id past it. */
static bool next_pmu(int *id, pfm_pmu_info_t *pmu)
{
	/* A newer library knows more PMUs than this header does. */
	while (*id < 4 * PFM_PMU_MAX) {
		*pmu = (pfm_pmu_info_t){ .size = sizeof(*pmu) };
		if (pfm.get_pmu_info((*id)++, pmu) == PFM_SUCCESS && pmu->is_present &&
		    pmu->type != PFM_PMU_TYPE_OS_GENERIC)
			return true;
	}
	return false;
}

bool upmc_encode_on_next_core(const char *name, int *next, struct upmc_event *event)
{
	char qualified[2 * KPMC_LABEL_SIZE];
	pfm_pmu_info_t pmu;

	while (next_pmu(next, &pmu)) {
		snprintf(qualified, sizeof(qualified), "%s::%s", pmu.name, name);
		if (pmu.type == PFM_PMU_TYPE_CORE && encode_event(qualified, event) == PFM_SUCCESS)
			return true;
	}
	return false;
}

/* With each of its unit masks, if it has any. */
static int visit_event(const pfm_pmu_info_t *pmu, int index, upmc_event_fn fn, void *data)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	bool qualified = pmu->type != PFM_PMU_TYPE_CORE, has_masks = false;
	char name[2 * KPMC_LABEL_SIZE];
	int stop = 0, len;

	if (pfm.get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
		return 0;
	len = snprintf(name, KPMC_LABEL_SIZE, "%s%s%s", qualified ? pmu->name : "",
		       qualified ? "::" : "", event.name);
	if (len >= KPMC_LABEL_SIZE)
		return 0;
	for (int i = 0; !stop && i < event.nattrs; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof(mask) };

		if (pfm.get_event_attr_info(index, i, PFM_OS_NONE, &mask) != PFM_SUCCESS ||
		    mask.type != PFM_ATTR_UMASK)
			continue;
		has_masks = true;
		snprintf(name + len, KPMC_LABEL_SIZE, ".%s", mask.name);
		stop = fn(upmc_to_lower(name), "vendor", data);
	}
	return has_masks ? stop : fn(upmc_to_lower(name), "vendor", data);
}

int upmc_walk_vendor_events(upmc_event_fn fn, void *data)
{
	pfm_pmu_info_t pmu;
	int stop = 0;

	if (!upmc_has_libpfm())
		return upmc_fail(ELIBACC, "vendors' events need libpfm.so.4: install libpfm4");
	for (int id = 0; !stop && next_pmu(&id, &pmu);)
		for (int i = pmu.first_event; !stop && i >= 0; i = pfm.get_event_next(i))
			stop = visit_event(&pmu, i, fn, data);
	return stop;
}
