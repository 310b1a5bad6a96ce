// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "hotspots.h"
#include "print/message.h"
#include "symbols/symbols.h"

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

void hotspots_add(struct hotspots *hotspots, const struct kpmc_record *sample,
		  struct user_place user)
{
	size_t nr_kernel = sample->sample.nr_kernel;
	struct stack *stack = xcalloc(1, sizeof(*stack) + nr_kernel * sizeof(uint64_t)), *known;

	stack->nr_kernel = nr_kernel;
	stack->has_user = sample->nr_values > nr_kernel;
	stack->user = user;
	snprintf(stack->comm, sizeof(stack->comm), "%s", sample->comm);
	memcpy(stack->kernel, upmc_record_values(sample), nr_kernel * sizeof(uint64_t));
	known = *(struct stack **)check_alloc(tsearch(stack, &hotspots->stacks, compare_stacks));
	if (known != stack)
		free(stack);
	known->nr_samples++;
	known->nr_events += sample->sample.period;
	hotspots->nr_samples++;
	hotspots->nr_events += sample->sample.period;
}

struct resolver {
	struct hotspots *hotspots;
	struct symbols kernel;
	bool has_kernel;
	bool folded;
	int status;
};

static const struct symbol *kernel_symbol(struct resolver *resolver, uint64_t address)
{
	if (!resolver->has_kernel) {
		if (load_kernel_code(&resolver->kernel))
			resolver->status = pr_last_err();
		index_symbols(&resolver->kernel);
		resolver->has_kernel = true;
		if (resolver->kernel.nr && !resolver->kernel.all[resolver->kernel.nr - 1].address)
			pr_note("the kernel hides its addresses: see kernel.kptr_restrict");
	}
	return symbol_at(&resolver->kernel, address);
}

/* Tools that read folded stacks split at ';', and take the count from behind the last space. */
static void append_frame(char **line, const char *name, const char *suffix)
{
	char *frame = make_printable(xasprintf("%s%s", *name ? name : UNKNOWN, suffix));

	for (char *c = frame; (c = strchr(c, ';'));)
		*c = ':';
	append_text(line, ";", frame);
	free(frame);
}

static char *fold(struct resolver *resolver, const struct stack *stack)
{
	const struct user_place *user = &stack->user;
	char *line = NULL, *file;

	append_frame(&line, stack->comm, "");
	if (stack->has_user) {
		file = user->file && *user->file == '/' ?
		       xasprintf("[%s]", basename(user->file)) :
		       xstrdup(user->file ?: UNKNOWN);
		append_frame(&line, user->function ?: file, "");
		free(file);
	}
	for (size_t i = stack->nr_kernel; i--;) {
		/* Look up a return address less 1, or a final call would name the next function. */
		const struct symbol *symbol = kernel_symbol(resolver, stack->kernel[i] - !!i);

		append_frame(&line, symbol ? symbol->name : UNKNOWN, "_[k]");
	}
	return line;
}

static struct hotspot hotspot_of(struct resolver *resolver, const struct stack *stack)
{
	struct hotspot spot = { .nr_samples = stack->nr_samples, .nr_events = stack->nr_events };
	const struct symbol *symbol;

	if (resolver->folded) {
		spot.name = fold(resolver, stack);
		spot.place = xstrdup("");
	} else if (stack->nr_kernel) {
		symbol = kernel_symbol(resolver, stack->kernel[0]);
		spot.name = xstrdup(symbol ? symbol->name : UNKNOWN);
		spot.place = xasprintf("[%s]",
				       symbol && *symbol->module ? symbol->module : "kernel");
	} else {
		spot.name = xstrdup(stack->user.function ?: UNKNOWN);
		spot.place = xstrdup(stack->user.file ?: UNKNOWN);
	}
	make_printable(spot.name);
	make_printable(spot.place);
	return spot;
}

static void resolve_stack(const void *node, VISIT visit, void *data)
{
	struct resolver *resolver = data;
	struct hotspots *hotspots = resolver->hotspots;

	if (visit != postorder && visit != leaf)
		return;
	hotspots->all = grow_array(hotspots->all, hotspots->nr, sizeof(*hotspots->all));
	hotspots->all[hotspots->nr++] = hotspot_of(resolver, *(const struct stack *const *)node);
}

static int compare_names(const void *a, const void *b)
{
	const struct hotspot *left = a, *right = b;

	return strcmp(left->name, right->name) ?: strcmp(left->place, right->place);
}

static int compare_events(const void *a, const void *b)
{
	const struct hotspot *left = a, *right = b;

	if (left->nr_events != right->nr_events)
		return left->nr_events > right->nr_events ? -1 : 1;
	return compare_names(a, b);
}

static void merge_namesakes(struct hotspots *hotspots)
{
	struct hotspot *last = hotspots->all;

	qsort(hotspots->all, hotspots->nr, sizeof(*last), compare_names);
	for (struct hotspot *spot = last + 1; spot < hotspots->all + hotspots->nr; spot++) {
		if (compare_names(spot, last)) {
			*++last = *spot;
			continue;
		}
		last->nr_samples += spot->nr_samples;
		last->nr_events += spot->nr_events;
		free(spot->name);
		free(spot->place);
	}
	hotspots->nr = (size_t)(last + 1 - hotspots->all);
}

int hotspots_resolve(struct hotspots *hotspots, bool folded)
{
	struct resolver resolver = { .hotspots = hotspots, .folded = folded };

	twalk_r(hotspots->stacks, resolve_stack, &resolver);
	free_kernel_symbols(&resolver.kernel);
	if (hotspots->nr) {
		merge_namesakes(hotspots);
		qsort(hotspots->all, hotspots->nr, sizeof(*hotspots->all), compare_events);
	}
	return resolver.status;
}

void hotspots_free(struct hotspots *hotspots)
{
	for (size_t i = 0; i < hotspots->nr; i++) {
		free(hotspots->all[i].name);
		free(hotspots->all[i].place);
	}
	free(hotspots->all);
	tdestroy(hotspots->stacks, free);
}
