// SPDX-License-Identifier: LGPL-2.1-or-later
/* The names that the module and the library must agree on. Events are perf's. */
#include "names.h"

#define MAX_SPELLINGS 5

struct generic_event {
	__u32 type;
	__u32 config;
	const char *spellings[MAX_SPELLINGS];
};

#define HW(config, ...) { PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config, { __VA_ARGS__ } }
#define SW(config, ...) { PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config, { __VA_ARGS__ } }

static const struct generic_event generic_events[] = {
	HW(CPU_CYCLES, "cycles", "cpu-cycles"),
	HW(INSTRUCTIONS, "instructions"),
	HW(CACHE_REFERENCES, "cache-references"),
	HW(CACHE_MISSES, "cache-misses"),
	HW(BRANCH_INSTRUCTIONS, "branches", "branch-instructions"),
	HW(BRANCH_MISSES, "branch-misses"),
	HW(BUS_CYCLES, "bus-cycles"),
	HW(STALLED_CYCLES_FRONTEND, "stalled-cycles-frontend", "idle-cycles-frontend"),
	HW(STALLED_CYCLES_BACKEND, "stalled-cycles-backend", "idle-cycles-backend"),
	HW(REF_CPU_CYCLES, "ref-cycles"),
	SW(CPU_CLOCK, "cpu-clock"),
	SW(TASK_CLOCK, "task-clock"),
	SW(PAGE_FAULTS, "page-faults", "faults"),
	SW(CONTEXT_SWITCHES, "context-switches", "cs"),
	SW(CPU_MIGRATIONS, "cpu-migrations", "migrations"),
	SW(PAGE_FAULTS_MIN, "minor-faults"),
	SW(PAGE_FAULTS_MAJ, "major-faults"),
	SW(ALIGNMENT_FAULTS, "alignment-faults"),
	SW(EMULATION_FAULTS, "emulation-faults"),
	SW(CGROUP_SWITCHES, "cgroup-switches"),
	SW(DUMMY, "dummy"),
	SW(BPF_OUTPUT, "bpf-output"),
};

static const unsigned int nr_generic = sizeof(generic_events) / sizeof(struct generic_event);

static const char *const caches[PERF_COUNT_HW_CACHE_MAX][MAX_SPELLINGS] = {
	[PERF_COUNT_HW_CACHE_L1D] = { "L1-dcache", "l1-d", "l1d", "L1-data" },
	[PERF_COUNT_HW_CACHE_L1I] = { "L1-icache", "l1-i", "l1i", "L1-instruction" },
	[PERF_COUNT_HW_CACHE_LL] = { "LLC", "L2" },
	[PERF_COUNT_HW_CACHE_DTLB] = { "dTLB", "d-tlb", "Data-TLB" },
	[PERF_COUNT_HW_CACHE_ITLB] = { "iTLB", "i-tlb", "Instruction-TLB" },
	[PERF_COUNT_HW_CACHE_BPU] = { "branch", "branches", "bpu", "btb", "bpc" },
	[PERF_COUNT_HW_CACHE_NODE] = { "node" },
};

/* The singular comes first and the plural second. */
static const char *const operations[PERF_COUNT_HW_CACHE_OP_MAX][MAX_SPELLINGS] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = { "load", "loads", "read" },
	[PERF_COUNT_HW_CACHE_OP_WRITE] = { "store", "stores", "write" },
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = {
		"prefetch", "prefetches", "speculative-read", "speculative-load"
	},
};

static const char *const results[PERF_COUNT_HW_CACHE_RESULT_MAX][MAX_SPELLINGS] = {
	[PERF_COUNT_HW_CACHE_RESULT_ACCESS] = { "refs", "Reference", "ops", "access" },
	[PERF_COUNT_HW_CACHE_RESULT_MISS] = { "misses", "miss" },
};

/* Matches @text word by word, and writes the table's letter case to @label. */
struct matcher {
	const char *text;
	size_t len;
	size_t pos;
	char *label;
};

static bool take_word(struct matcher *m, const char *word)
{
	size_t start = m->pos ? m->pos + 1 : 0;
	size_t len = strlen(word);
	size_t i;

	if (start + len > m->len || (start + len < m->len && m->text[start + len] != '-'))
		return false;
	for (i = 0; i < len; i++)
		if (kpmc_lower(m->text[start + i]) != kpmc_lower(word[i]))
			return false;
	if (start)
		m->label[m->pos] = '-';
	memcpy(m->label + start, word, len + 1);
	m->pos = start + len;
	return true;
}

static bool take_spelling(struct matcher *m, const char *const *spellings)
{
	unsigned int i;

	for (i = 0; i < MAX_SPELLINGS && spellings[i]; i++)
		if (take_word(m, spellings[i]))
			return true;
	return false;
}

/* Returns the row that matched, or -1. */
static int take_row(struct matcher *m, const char *const (*table)[MAX_SPELLINGS], int rows)
{
	int row;

	for (row = 0; row < rows; row++)
		if (take_spelling(m, table[row]))
			return row;
	return -1;
}

static __u64 cache_config(__u64 cache, __u64 operation, __u64 result)
{
	return cache | operation << 8 | result << 16;
}

static bool match_generic(struct matcher *m, struct kpmc_event *event)
{
	unsigned int i;

	for (i = 0; i < nr_generic; i++) {
		m->pos = 0;
		if (take_spelling(m, generic_events[i].spellings) && m->pos == m->len) {
			event->type = generic_events[i].type;
			event->config = generic_events[i].config;
			return true;
		}
	}
	return false;
}

/* A cache, then an operation and a result in either order, each optional. */
static bool match_cache(struct matcher *m, struct kpmc_event *event)
{
	int cache, operation, result;

	m->pos = 0;
	cache = take_row(m, caches, PERF_COUNT_HW_CACHE_MAX);
	if (cache < 0)
		return false;
	operation = take_row(m, operations, PERF_COUNT_HW_CACHE_OP_MAX);
	result = take_row(m, results, PERF_COUNT_HW_CACHE_RESULT_MAX);
	if (operation < 0)
		operation = take_row(m, operations, PERF_COUNT_HW_CACHE_OP_MAX);

	event->type = PERF_TYPE_HW_CACHE;
	event->config = cache_config(cache,
				     operation < 0 ? PERF_COUNT_HW_CACHE_OP_READ : operation,
				     result < 0 ? PERF_COUNT_HW_CACHE_RESULT_ACCESS : result);
	return m->pos == m->len;
}

static bool match_raw(struct matcher *m, struct kpmc_event *event)
{
	static const char digits[] = "0123456789abcdef";
	size_t i, first;

	if (m->len < 2 || m->len >= sizeof("r0x") + 16)
		return false;
	for (i = 0; i < m->len; i++)
		m->label[i] = kpmc_lower(m->text[i]);
	m->label[m->len] = '\0';

	first = strncmp(m->label, "r0x", 3) ? 1 : 3;
	if (m->label[0] != 'r' || m->len <= first || m->len - first > 16)
		return false;
	event->type = PERF_TYPE_RAW;
	event->config = 0;
	for (i = first; i < m->len; i++) {
		const char *digit = strchr(digits, m->label[i]);

		if (!digit)
			return false;
		event->config = event->config << 4 | (__u64)(digit - digits);
	}
	return true;
}

int kpmc_resolve_name(struct kpmc_text name, struct kpmc_event *event)
{
	struct matcher m = { .text = name.start, .len = name.len, .label = event->label };

	memset(event, 0, sizeof(*event));
	if (m.len < sizeof(event->label) / 2 &&
	    (match_generic(&m, event) || match_cache(&m, event) || match_raw(&m, event)))
		return 0;
	return -ENOENT;
}

const char *const *kpmc_nth_spellings(unsigned int n)
{
	return n < nr_generic ? generic_events[n].spellings : NULL;
}

bool kpmc_nth_named_event(unsigned int n, struct kpmc_event *event)
{
	unsigned int cache, operation, miss;

	memset(event, 0, sizeof(*event));
	if (n < nr_generic) {
		event->type = generic_events[n].type;
		event->config = generic_events[n].config;
		snprintf(event->label, sizeof(event->label), "%s", generic_events[n].spellings[0]);
		return true;
	}

	n -= nr_generic;
	miss = n % PERF_COUNT_HW_CACHE_RESULT_MAX;
	operation = n / PERF_COUNT_HW_CACHE_RESULT_MAX % PERF_COUNT_HW_CACHE_OP_MAX;
	cache = n / PERF_COUNT_HW_CACHE_RESULT_MAX / PERF_COUNT_HW_CACHE_OP_MAX;
	if (cache >= PERF_COUNT_HW_CACHE_MAX)
		return false;
	event->type = PERF_TYPE_HW_CACHE;
	event->config = cache_config(cache, operation, miss);
	snprintf(event->label, sizeof(event->label), "%s-%s%s", caches[cache][0],
		 operations[operation][miss ? 0 : 1], miss ? "-misses" : "");
	return true;
}

/* Nothing that needs quoting in a shell, a column of text or a file name. */
bool kpmc_is_set_name(const char *name)
{
	if (!*name || *name == '-' || *name == '.')
		return false;
	for (; *name; name++)
		if (!strchr("abcdefghijklmnopqrstuvwxyz0123456789_.-", kpmc_lower(*name)))
			return false;
	return true;
}

const char *kpmc_state_name(unsigned int state)
{
	static const char *const names[] = {
		[KPMC_STATE_COUNTING] = "counting",
		[KPMC_STATE_MULTIPLEXED] = "multiplexed",
		[KPMC_STATE_STOPPED] = "stopped",
		[KPMC_STATE_OFFLINE] = "offline",
		[KPMC_STATE_UNSUPPORTED] = "unsupported",
		[KPMC_STATE_EVICTED] = "evicted",
	};

	return state <= KPMC_STATE_EVICTED ? names[state] : "unknown";
}
