// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdlib.h>

#include "cpus.h"
#include "error.h"
#include "pmu.h"
#include "system.h"

#define UNCORE_PREFIX "uncore_"

struct loading {
	struct upmc_pmus *pmus;
	char dir[PATH_MAX];
};

static int add_pmu(struct upmc_pmus *pmus, const char *parent, const char *name,
		   struct upmc_pmu pmu, const char *cpus)
{
	struct upmc_pmu *all = reallocarray(pmus->all, pmus->nr + 1, sizeof(*all));

	if (!all)
		return upmc_no_memory();
	pmus->all = all;
	if (asprintf(&pmu.dir, "%s/%s", parent, name) < 0)
		return upmc_no_memory();
	pmu.name = strrchr(pmu.dir, '/') + 1;
	pmu.cpus = cpus ? strdup(cpus) : NULL;
	all[pmus->nr++] = pmu;
	pmus->nr_cores += pmu.is_core;
	return cpus && !pmu.cpus ? upmc_no_memory() : 0;
}

static int load_pmu(const struct dirent *entry, void *data)
{
	const struct loading *loading = data;
	const char *dir = loading->dir, *name = entry->d_name;
	char cpus[UPMC_CPU_LIST_SIZE];
	struct upmc_pmu pmu = {};
	uint64_t type;
	int err = upmc_read_number(&type, "%s/%s/type", dir, name);

	if (!err && type > UINT32_MAX)
		err = -ERANGE;
	if (!err) {
		pmu.type = (uint32_t)type;
		err = upmc_read_text(cpus, sizeof(cpus), "%s/%s/cpus", dir, name);
		pmu.is_core = !err || !strcmp(name, "cpu");
		if (err == -ENOENT)
			err = upmc_read_text(cpus, sizeof(cpus), "%s/%s/cpumask", dir, name);
		if (err == -ENOENT)
			return add_pmu(loading->pmus, dir, name, pmu, NULL);
	}
	/* It has just gone. */
	if (err == -ENOENT || err == -ENODEV)
		return 0;
	if (err)
		return upmc_fail(-err, "cannot read %s/%s: %s", dir, name, strerror(-err));
	/* A core type with every CPU offline. */
	return !*cpus && pmu.is_core ? 0 : add_pmu(loading->pmus, dir, name, pmu, cpus);
}

int upmc_pmus_load(struct upmc_pmus *pmus)
{
	/* perf knows this variable too. */
	const char *sysfs = secure_getenv("SYSFS_PATH");
	struct loading loading = { .pmus = pmus };

	if (pmus->loaded)
		return 0;
	pmus->loaded = true;
	snprintf(loading.dir, sizeof(loading.dir), "%s" UPMC_PMU_DIR, sysfs ? sysfs : "/sys");
	return upmc_walk_dir(loading.dir, load_pmu, &loading);
}

void upmc_pmus_free(struct upmc_pmus *pmus)
{
	upmc_for_each_pmu(pmus, pmu) {
		free(pmu->dir);
		free(pmu->cpus);
	}
	free(pmus->all);
}

bool upmc_has_core_pmu(void)
{
	struct upmc_pmus pmus = {};
	bool found = upmc_pmus_load(&pmus) || pmus.nr_cores;

	upmc_pmus_free(&pmus);
	return found;
}

const struct upmc_pmu *upmc_pmu_by_type(const struct upmc_pmus *pmus, uint32_t type)
{
	upmc_for_each_pmu(pmus, pmu)
		if (pmu->type == type)
			return pmu;
	return NULL;
}

const struct upmc_pmu *upmc_only_core_pmu(const struct upmc_pmus *pmus)
{
	upmc_for_each_pmu(pmus, pmu)
		if (pmu->is_core && pmus->nr_cores == 1)
			return pmu;
	return NULL;
}

/* "imc" stands for imc, imc_0 and imc1. */
static bool is_instance(const char *name, const char *family)
{
	if (upmc_is_glob(family))
		return upmc_glob_matches(family, name);
	for (; *family; family++, name++)
		if (kpmc_lower(*family) != kpmc_lower(*name))
			return false;
	if (*name != '_')
		return !name[strspn(name, "0123456789")];
	name++;
	return *name >= '0' && *name <= '9' && !name[strspn(name, "0123456789abcdef_")];
}

bool upmc_pmu_matches(const struct upmc_pmus *pmus, const struct upmc_pmu *pmu, const char *name)
{
	upmc_for_each_pmu(pmus, other)
		if (upmc_same_word(other->name, name))
			return other == pmu;
	if (upmc_same_word(name, "cpu"))
		return pmu->is_core;
	return is_instance(pmu->name, name) ||
	       (!strncmp(pmu->name, UNCORE_PREFIX, strlen(UNCORE_PREFIX)) &&
		is_instance(pmu->name + strlen(UNCORE_PREFIX), name));
}

/* Files such as "energy-pkg.scale" describe an event, and are none. */
static bool is_annotation(const char *name)
{
	static const char *const endings[] = { ".scale", ".unit", ".per-pkg", ".snapshot" };
	const char *dot = strrchr(name, '.');

	for (size_t i = 0; dot && i < sizeof(endings) / sizeof(*endings); i++)
		if (upmc_same_word(dot, endings[i]))
			return true;
	return false;
}

bool upmc_pmu_read(const struct upmc_pmu *pmu, const char *kind, char *name, char *text,
		   size_t size)
{
	char dir[PATH_MAX];

	if (!pmu || !pmu->dir || is_annotation(name))
		return false;
	snprintf(dir, sizeof(dir), "%s/%s", pmu->dir, kind);
	return !upmc_find_entry(dir, name) && !upmc_read_text(text, size, "%s/%s", dir, name);
}

struct walk {
	upmc_event_fn fn;
	void *data;
	const struct upmc_pmu *pmu;
};

static int visit_name(const struct dirent *entry, void *data)
{
	const struct walk *walk = data;

	return is_annotation(entry->d_name) ? 0 : walk->fn(entry->d_name, "pmu", walk->data);
}

int upmc_pmu_walk(const struct upmc_pmu *pmu, const char *kind, upmc_event_fn fn, void *data)
{
	struct walk walk = { .fn = fn, .data = data };
	char dir[PATH_MAX];

	if (!pmu || !pmu->dir)
		return 0;
	snprintf(dir, sizeof(dir), "%s/%s", pmu->dir, kind);
	return upmc_walk_dir(dir, visit_name, &walk);
}

static int visit_in_full(const char *name, const char *kind, void *data)
{
	const struct walk *walk = data;
	char full[2 * NAME_MAX + 3];

	snprintf(full, sizeof(full), "%s/%s/", walk->pmu->name, name);
	return walk->fn(full, kind, walk->data);
}

int upmc_walk_pmu_events(upmc_event_fn fn, void *data)
{
	struct walk walk = { .fn = fn, .data = data };
	struct upmc_pmus pmus = {};
	int stop = upmc_pmus_load(&pmus);

	for (unsigned int i = 0; !stop && i < pmus.nr; i++) {
		walk.pmu = &pmus.all[i];
		stop = upmc_pmu_walk(walk.pmu, "events", visit_in_full, &walk);
	}
	upmc_pmus_free(&pmus);
	return stop;
}
