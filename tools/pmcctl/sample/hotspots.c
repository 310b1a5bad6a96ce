// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "hotspots.h"
#include "lib/text.h"
#include "symbols/code.h"

#define UNKNOWN "[unknown]"

struct stack {
	uint64_t nr_samples;
	uint64_t nr_events;
	/* The rest is its key. */
	uint64_t nr_kernel;
	uint64_t has_user;
	struct user_place user;
	char comm[16];
	uint64_t kernel[];	/* innermost first */
};

static size_t size_of(const struct stack *stack)
{
	return sizeof(*stack) + stack->nr_kernel * sizeof(*stack->kernel);
}

static int compare_stacks(const void *a, const void *b)
{
	const struct stack *left = a, *right = b;

	if (left->nr_kernel != right->nr_kernel)
		return left->nr_kernel < right->nr_kernel ? -1 : 1;
	return memcmp(&left->nr_kernel, &right->nr_kernel,
		      size_of(left) - offsetof(struct stack, nr_kernel));
}

void hits_add(struct hits *hits, const struct kpmc_record *sample, struct user_place user)
{
	size_t nr_kernel = sample->sample.nr_kernel;
	struct stack *stack = allocate(1, sizeof(*stack) + nr_kernel * sizeof(uint64_t)), *known;

	stack->nr_kernel = nr_kernel;
	stack->has_user = sample->nr_values > nr_kernel;
	stack->user = user;
	snprintf(stack->comm, sizeof(stack->comm), "%s", sample->comm);
	memcpy(stack->kernel, upmc_record_values(sample), nr_kernel * sizeof(uint64_t));
	known = *(struct stack **)checked(tsearch(stack, &hits->stacks, compare_stacks));
	if (known != stack)
		free(stack);
	known->nr_samples++;
	known->nr_events += sample->sample.period;
	hits->nr_samples++;
	hits->nr_events += sample->sample.period;
}

struct naming {
	struct hits *hits;
	struct symbols kernel;
	bool has_kernel;
	bool folded;
	int status;
};

static const struct symbol *kernel_symbol(struct naming *naming, uint64_t address)
{
	if (!naming->has_kernel) {
		naming->status = load_kernel_code(&naming->kernel);
		index_symbols(&naming->kernel);
		naming->has_kernel = true;
		if (naming->kernel.nr && !naming->kernel.all[naming->kernel.nr - 1].address)
			complain("note: the kernel hides its addresses: see kernel.kptr_restrict");
	}
	return symbol_at(&naming->kernel, address);
}

/* Tools that read folded stacks split at ';', and take the count from behind the last space. */
static void append_frame(char **line, const char *name, const char *suffix)
{
	char *frame = make_printable(format_text("%s%s", *name ? name : UNKNOWN, suffix));

	for (char *c = frame; (c = strchr(c, ';'));)
		*c = ':';
	append_text(line, ";", frame);
	free(frame);
}

static char *fold(struct naming *naming, const struct stack *stack)
{
	const struct user_place *user = &stack->user;
	char *line = NULL, *file;

	append_frame(&line, stack->comm, "");
	if (stack->has_user) {
		file = user->file && *user->file == '/' ?
		       format_text("[%s]", basename(user->file)) :
		       format_text("%s", user->file ?: UNKNOWN);
		append_frame(&line, user->function ?: file, "");
		free(file);
	}
	for (size_t i = stack->nr_kernel; i--;) {
		/* After a function's last call, the return address is the next function's. */
		const struct symbol *symbol = kernel_symbol(naming, stack->kernel[i] - !!i);

		append_frame(&line, symbol ? symbol->name : UNKNOWN, "_[k]");
	}
	return line;
}

static struct spot spot_of(struct naming *naming, const struct stack *stack)
{
	struct spot spot = { .nr_samples = stack->nr_samples, .nr_events = stack->nr_events };
	const struct symbol *symbol;

	if (naming->folded) {
		spot.name = fold(naming, stack);
		spot.place = format_text("%s", "");
	} else if (stack->nr_kernel) {
		symbol = kernel_symbol(naming, stack->kernel[0]);
		spot.name = format_text("%s", symbol ? symbol->name : UNKNOWN);
		spot.place = format_text("[%s]",
					 symbol && *symbol->module ? symbol->module : "kernel");
	} else {
		spot.name = format_text("%s", stack->user.function ?: UNKNOWN);
		spot.place = format_text("%s", stack->user.file ?: UNKNOWN);
	}
	make_printable(spot.name);
	make_printable(spot.place);
	return spot;
}

static void name_stack(const void *node, VISIT visit, void *data)
{
	struct naming *naming = data;
	struct hits *hits = naming->hits;

	if (visit != postorder && visit != leaf)
		return;
	hits->spots = grow(hits->spots, hits->nr_spots, sizeof(*hits->spots));
	hits->spots[hits->nr_spots++] = spot_of(naming, *(const struct stack *const *)node);
}

static int compare_names(const void *a, const void *b)
{
	const struct spot *left = a, *right = b;

	return strcmp(left->name, right->name) ?: strcmp(left->place, right->place);
}

static int compare_heat(const void *a, const void *b)
{
	const struct spot *left = a, *right = b;

	if (left->nr_events != right->nr_events)
		return left->nr_events > right->nr_events ? -1 : 1;
	return compare_names(a, b);
}

static void merge_namesakes(struct hits *hits)
{
	struct spot *last = hits->spots;

	qsort(hits->spots, hits->nr_spots, sizeof(*last), compare_names);
	for (struct spot *spot = last + 1; spot < hits->spots + hits->nr_spots; spot++) {
		if (compare_names(spot, last)) {
			*++last = *spot;
			continue;
		}
		last->nr_samples += spot->nr_samples;
		last->nr_events += spot->nr_events;
		free(spot->name);
		free(spot->place);
	}
	hits->nr_spots = (size_t)(last + 1 - hits->spots);
}

int hits_name(struct hits *hits, bool folded)
{
	struct naming naming = { .hits = hits, .folded = folded };

	twalk_r(hits->stacks, name_stack, &naming);
	free_kernel_symbols(&naming.kernel);
	if (hits->nr_spots) {
		merge_namesakes(hits);
		qsort(hits->spots, hits->nr_spots, sizeof(*hits->spots), compare_heat);
	}
	return naming.status;
}

void hits_free(struct hits *hits)
{
	for (size_t i = 0; i < hits->nr_spots; i++) {
		free(hits->spots[i].name);
		free(hits->spots[i].place);
	}
	free(hits->spots);
	tdestroy(hits->stacks, free);
}
