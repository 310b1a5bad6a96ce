// SPDX-License-Identifier: LGPL-2.1-or-later
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>
#include <upmc_profile.h>

#include "common/port.h"
#include "error.h"
#include "system.h"
#include "tracepoint.h"
#include "util/near.h"

/* tracefs's "events" directory, or NULL with a message. */
static const char *events_dir(void)
{
	static const char *const dirs[] = {
		"/sys/kernel/tracing/events",
		"/sys/kernel/debug/tracing/events",
	};

	for (size_t i = 0; i < sizeof(dirs) / sizeof(*dirs); i++) {
		if (!faccessat(AT_FDCWD, dirs[i], R_OK, AT_EACCESS))
			return dirs[i];
		if (errno == EACCES) {
			upmc_fail(EACCES, "no permission to look up tracepoints in %s: run as root",
				  dirs[i]);
			return NULL;
		}
	}
	upmc_fail(ENOENT, "tracepoints need tracefs: mount -t tracefs nodev /sys/kernel/tracing");
	return NULL;
}

struct walk {
	const char *dir;
	char subsystems[NAME_MAX + 1];	/* a glob */
	const char *names;		/* likewise */
	const char *subsystem;
	upmc_event_fn fn;
	void *data;
};

static int visit_tracepoint(const struct dirent *entry, void *data)
{
	const struct walk *walk = data;
	char name[2 * NAME_MAX + 2];

	if (entry->d_type != DT_DIR || !upmc_glob_matches(walk->names, entry->d_name))
		return 0;
	snprintf(name, sizeof(name), "%s:%s", walk->subsystem, entry->d_name);
	return walk->fn(name, "tracepoint", walk->data);
}

static int visit_subsystem(const struct dirent *entry, void *data)
{
	struct walk *walk = data;
	char dir[PATH_MAX];

	/* "ftrace" holds the tracer's own record formats, not tracepoints. */
	if (!strcmp(entry->d_name, "ftrace") || !upmc_glob_matches(walk->subsystems, entry->d_name))
		return 0;
	walk->subsystem = entry->d_name;
	snprintf(dir, sizeof(dir), "%s/%s", walk->dir, entry->d_name);
	return upmc_walk_dir(dir, visit_tracepoint, walk);
}

static void copy_subsystem(char *subsystem, const char *text)
{
	snprintf(subsystem, NAME_MAX + 1, "%.*s", (int)strcspn(text, ":"), text);
}

static int walk_matching(const char *dir, const char *glob, upmc_event_fn fn, void *data)
{
	struct walk walk = { .dir = dir, .names = strchr(glob, ':') + 1, .fn = fn, .data = data };

	copy_subsystem(walk.subsystems, glob);
	return upmc_walk_dir(dir, visit_subsystem, &walk);
}

int upmc_walk_tracepoints(upmc_event_fn fn, void *data)
{
	const char *dir = events_dir();

	return dir ? walk_matching(dir, "*:*", fn, data) : -errno;
}

bool upmc_has_subsystem(const char *text)
{
	const char *dir = events_dir();
	char subsystem[NAME_MAX + 1];

	copy_subsystem(subsystem, text);
	return dir && !upmc_find_entry(dir, subsystem);
}

struct search {
	const char *dir;
	upmc_tracepoint_fn fn;
	void *data;
	bool found;
};

static int offer_with_id(const char *text, const char *kind, void *data)
{
	char subsystem[NAME_MAX + 1], name[NAME_MAX + 1], path[PATH_MAX];
	struct search *search = data;
	uint64_t id = 0;
	int err;

	copy_subsystem(subsystem, text);
	snprintf(name, sizeof(name), "%s", strchr(text, ':') + 1);
	err = upmc_find_entry(search->dir, subsystem);
	snprintf(path, sizeof(path), "%s/%s", search->dir, subsystem);
	if (!err)
		err = upmc_find_entry(path, name);
	if (!err)
		err = upmc_read_number(&id, "%s/%s/id", path, name);
	if (err == -ENOENT || err == -ENOTDIR)
		return 0;
	if (err)
		return upmc_fail(-err, "cannot look up the tracepoint '%.*s': %s", UPMC_QUOTE_MAX,
				 text, strerror(-err));
	search->found = true;
	snprintf(path, sizeof(path), "%s:%s", subsystem, name);
	return search->fn(path, id, search->data);
}

static int unknown_tracepoint(const char *text)
{
	struct upmc_near near = { .wanted = text };
	int err = upmc_walk_tracepoints(upmc_near_visit, &near);

	return err ? err : upmc_fail(ENOENT, "unknown tracepoint '%.*s': %s", UPMC_QUOTE_MAX, text,
				     upmc_near_question(&near,
							"'pmcctl list tracepoint' shows them all"));
}

int upmc_match_tracepoints(const char *text, upmc_tracepoint_fn fn, void *data)
{
	struct search search = { .dir = events_dir(), .fn = fn, .data = data };
	int err = 0;

	if (!search.dir)
		return -errno;
	if (strchr(text, ':'))
		err = upmc_is_glob(text) ? walk_matching(search.dir, text, offer_with_id, &search) :
					   offer_with_id(text, NULL, &search);
	return err || search.found ? err : unknown_tracepoint(text);
}

struct spelling {
	char *name;
	size_t size;
};

static int copy_spelling(const char *name, uint64_t id, void *data)
{
	const struct spelling *spelling = data;

	if ((size_t)snprintf(spelling->name, spelling->size, "%s", name) >= spelling->size)
		return upmc_fail(ENAMETOOLONG, "the name of the tracepoint '%s' is too long", name);
	return 0;
}

int upmc_find_tracepoint(const char *text, char *name, size_t size)
{
	struct spelling spelling = { .name = name, .size = size };

	if (upmc_is_glob(text))
		return upmc_fail(ENOENT, "'%.*s' is a glob: name one tracepoint", UPMC_QUOTE_MAX,
				 text);
	return upmc_match_tracepoints(text, copy_spelling, &spelling);
}
