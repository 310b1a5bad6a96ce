// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <upmc_profile.h>

#include "completions.h"
#include "lib/text.h"
#include "run/device.h"
#include "symbols/symbols.h"

static bool fits(const struct word *word, const char *name)
{
	return !strncmp(name, word->part, strlen(word->part));
}

/* The shell inserts a name as it is, and a file's symbols may hold anything. */
static bool needs_quoting(const char *name)
{
	for (; *name; name++)
		if (!isalnum((unsigned char)*name) && !strchr("_-.:/@", *name))
			return true;
	return false;
}

void print_completion(const struct word *word, const char *name)
{
	if (fits(word, name) && !needs_quoting(name))
		printf("%.*s%s\n", (int)(word->part - word->text), word->text, name);
}

static int complete_event(const char *name, const char *kind, void *word)
{
	print_completion(word, name);
	return 0;
}

struct event_search {
	struct word *word;
	struct upmc_device *device;	/* or NULL */
};

/* Whoever types "sudo pmcctl" cannot try them yet, and is offered all. */
static int complete_if_countable(const char *name, const char *kind, void *data)
{
	const struct event_search *event_search = data;

	if (!fits(event_search->word, name))
		return 0;
	if (!event_search->device ||
	    visit_countable(event_search->device, name, kind, complete_event, event_search->word))
		print_completion(event_search->word, name);
	return 0;
}

/* Until there is a colon, a subsystem stands for its hundreds. */
static int complete_tracepoint(const char *name, const char *kind, void *data)
{
	const struct word *word = data;
	char *subsystem = xasprintf("%.*s:", (int)strcspn(name, ":"), name);

	print_completion(word, strchr(word->part, ':') ? name : subsystem);
	free(subsystem);
	return 0;
}

static void complete_events(struct word *word, struct upmc_device *device)
{
	struct event_search event_search = { .word = word, .device = device };

	upmc_walk_generic_events(complete_if_countable, &event_search);
	upmc_walk_pmu_events(complete_if_countable, &event_search);
	if (*word->part)
		upmc_walk_vendor_events(complete_if_countable, &event_search);
	upmc_walk_tracepoints(complete_tracepoint, word);
}

static bool is_fit_function(const struct symbol *symbol)
{
	return !symbol->is_data && !symbol->unfit;
}

static void complete_user_functions(struct word *word, const char *colon)
{
	char *path = strndup(word->part, colon - word->part);
	struct symbols symbols;

	word->part = colon + 1;
	if (!load_file_symbols(&symbols, path, open_file(check_alloc(path))))
		for_each_symbol(&symbols, symbol)
			if (is_fit_function(symbol))
				print_completion(word, symbol->name);
	free_file_symbols(&symbols);
	free(path);
}

static void complete_kernel_functions(const struct word *word, bool by_module)
{
	struct symbols symbols;

	load_kernel_symbols(&symbols);
	for_each_symbol(&symbols, symbol) {
		const char *module = *symbol->module ? symbol->module : "vmlinux";
		char *bare = xasprintf("%.*s", (int)bare_length(symbol->name), symbol->name);
		char *placed = xasprintf("%s:%s", module, by_module ? bare : "");

		if ((fits(word, placed) || fits(word, bare)) && is_fit_function(symbol) &&
		    !upmc_why_unsafe(symbol->name, symbol->module)) {
			print_completion(word, bare);
			print_completion(word, placed);
		}
		free(placed);
		free(bare);
	}
	free_kernel_symbols(&symbols);
}

static void complete_functions(struct word *word)
{
	const char *colon = strrchr(word->part, ':');

	if (!strchr(word->part, '/'))
		complete_kernel_functions(word, colon);
	else if (colon)
		complete_user_functions(word, colon);
}

static void complete_names(const struct word *word, struct upmc_device *device)
{
	struct upmc_profile *profile = NULL, *next_profile;
	struct upmc_set *set = NULL, *next_set;

	for (; (next_set = upmc_set_next(device, set)); set = next_set) {
		upmc_set_close(set);
		print_completion(word, upmc_set_name(next_set));
	}
	upmc_set_close(set);
	for (; (next_profile = upmc_profile_next(device, profile)); profile = next_profile) {
		upmc_profile_close(profile);
		print_completion(word, upmc_profile_name(next_profile));
	}
	upmc_profile_close(profile);
}

static int complete_region(const char *name, int measured, void *word)
{
	print_completion(word, name);
	return 0;
}

void complete_subject(struct word word, enum subject subject)
{
	struct upmc_device *device = upmc_device_open();
	const char *comma = strrchr(word.part, ',');

	if (comma && (subject == SUBJECT_EVENT || subject == SUBJECT_FUNCTION))
		word.part = comma + 1;
	if (subject == SUBJECT_EVENT)
		complete_events(&word, device);
	else if (subject == SUBJECT_FUNCTION)
		complete_functions(&word);
	else if (subject == SUBJECT_TRACEPOINT)
		upmc_walk_tracepoints(complete_tracepoint, &word);
	else if (subject == SUBJECT_NAME && device)
		complete_names(&word, device);
	else if (subject == SUBJECT_REGION && device)
		upmc_walk_regions(device, complete_region, &word);
	upmc_device_close(device);
}
