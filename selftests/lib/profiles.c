// SPDX-License-Identifier: GPL-2.0-only
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "profiles.h"

#define MAX_NAMED 32

const char *tick_name(void)
{
	return has_pmu() ? "r0" : "pmc_fixture:tick";
}

void play(const char *scene, unsigned int times, unsigned int argument)
{
	char text[64];

	snprintf(text, sizeof(text), "%s %u %u", scene, times, argument);
	write_file("/dev/pmc-calls", text);
}

uint64_t interrupt_calls(void)
{
	return read_number("/dev/pmc-calls");
}

bool uses_trampolines(void)
{
	return !getenv("HOOK") && !access("/sys/module/kpmc/parameters/trampolines", F_OK);
}

struct kpmc_target fixture_function(const char *name)
{
	struct kpmc_target target = { .kind = KPMC_TARGET_KERNEL, .place = "pmc_calls" };

	snprintf(target.name, sizeof(target.name), "fxc_%s", name);
	if (uses_trampolines())
		target.flags = KPMC_TARGET_TRAMPOLINE | KPMC_TARGET_NO_FALLBACK;
	return target;
}

struct kpmc_target own_function(const void *function)
{
	static int file;
	Dl_info program;

	must(dladdr(function, &program), "dladdr");
	if (!file)
		file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
	return (struct kpmc_target){
		.kind = KPMC_TARGET_USER, .name = "own", .fd = file,
		/* The code lies in the file as it does in memory. */
		.address = (uintptr_t)function - (uintptr_t)program.dli_fbase,
	};
}

struct upmc_profile *profile_targets(const struct kpmc_target *targets, unsigned int nr,
				     const char *events, struct upmc_profile_opts opts)
{
	static struct upmc_device *device;
	struct upmc_profile *profile;
	bool started;

	if (!device)
		device = upmc_device_open();
	must(device, "/dev/pmc");
	opts.size = sizeof(opts);
	profile = upmc_profile_open(device, events ? events : tick_name(), targets, nr,
				    sizeof(*targets), &opts);
	started = profile && !upmc_profile_start(profile);
	must(started, upmc_error());
	return profile;
}

struct upmc_profile *profile_functions(const char *names, const char *events,
				       struct upmc_profile_opts opts)
{
	static struct kpmc_target targets[MAX_NAMED];
	char copy[512], *rest = copy;
	unsigned int nr = 0;

	snprintf(copy, sizeof(copy), "%s", names);
	while (rest && nr < MAX_NAMED)
		targets[nr++] = fixture_function(strsep(&rest, " "));
	return profile_targets(targets, nr, events, opts);
}

/* Every event of these profiles counts ticks, so all must agree. */
static int read_row(struct upmc_profile *profile, unsigned int index, struct row *row)
{
	struct kpmc_cost costs[KPMC_MAX_EVENTS];
	struct kpmc_ioc_profile_read arg = {
		.size = sizeof(arg),
		.row = index,
		.calls = (uintptr_t)&row->calls,
		.calls_size = sizeof(row->calls),
		.costs = (uintptr_t)costs,
		.nr_costs = KPMC_MAX_EVENTS,
		.cost_size = sizeof(*costs),
	};
	int err = upmc_profile_read(profile, &arg);

	if (err)
		return err;
	for (unsigned int i = 1; upmc_profile_event(profile, i); i++)
		must(!memcmp(&costs[0], &costs[i], sizeof(*costs)), "two events disagree");
	row->cost = costs[0];
	memcpy(row->key, arg.key, sizeof(row->key));
	return 0;
}

struct row row_of(struct upmc_profile *profile, unsigned int index)
{
	struct row row = {};

	must(!read_row(profile, index, &row), "reading a row");
	return row;
}

struct row row_by_key(struct upmc_profile *profile, const char *key)
{
	struct row row;

	for (unsigned int i = 0; !read_row(profile, i, &row); i++)
		if (!strncmp(row.key, key, strlen(key)) && row.calls.calls)
			return row;
	return (struct row){};
}

uint64_t lost(struct row row)
{
	return row.calls.in_flight + row.calls.missed + row.calls.exited + row.calls.stopped +
	       row.calls.unpaired + row.calls.unreadable;
}
