// SPDX-License-Identifier: GPL-2.0-only
/* Random requests and event lists. PMC_SEED chooses them, and PMC_ROUNDS how many. */
#include <ctype.h>
#include <fcntl.h>

#include "harness.h"
#include "mutation.h"
#include "profiles.h"
#include "self.h"

#define REQUESTS_PER_FILE 150

static unsigned int rounds(void)
{
	const char *text = getenv("PMC_ROUNDS");

	return text ? strtoul(text, NULL, 10) : 2000;
}

static void close_what_has_a_name(int fd)
{
	struct kpmc_ioc_describe set = { .size = sizeof(set), .flags = KPMC_DESCRIBE_NEXT };
	struct kpmc_ioc_profile_describe profile = {
		.size = sizeof(profile), .flags = KPMC_DESCRIBE_NEXT,
	};

	while (!call(fd, KPMC_IOC_DESCRIBE, &set))
		control(fd, KPMC_IOC_CLOSE, set.id);
	while (!call(fd, KPMC_IOC_PROFILE_DESCRIBE, &profile))
		control(fd, KPMC_IOC_PROFILE_CLOSE, profile.id);
}

/* A set that none of them can control must come through exact. */
TEST(mutated_requests)
{
	int bystander = fx_open_one("bystander", tick_event(SOURCE_TRACEPOINT), 0, 0);
	int observer = open("/dev/pmc", O_RDWR | O_CLOEXEC), sets = count_sets(observer);
	unsigned int successes = 0;
	struct stage *stage = roomy_stage();
	uint64_t ticks = 0, succeeded = 0;

	stage->fd = -1;
	for (unsigned int i = 0; i < rounds(); i++) {
		const struct request *request;

		if (i % REQUESTS_PER_FILE == 0) {
			close(stage->fd);
			stage->fd = open("/dev/pmc", O_RDWR | O_CLOEXEC);
		}
		if (!random_request(stage, 3, &request)) {
			successes++;
			succeeded |= BIT(_IOC_NR(request->number));
		}
		play("family", 1, 1);
		ticks += 13;
	}
	stage_clear(stage);
	close_what_has_a_name(observer);
	EXPECT_EQ(sets, count_sets(observer));
	EXPECT_FALSE(has_probes());
	EXPECT_EQ(ticks, sleeping_count(bystander, KPMC_CPU_TOTAL));
	/* The generator gets past the checks, and not always. */
	TH_LOG("%u of %u succeeded", successes, rounds());
	EXPECT_LT(nr_requests * 2 / 3, __builtin_popcountll(succeeded));
	EXPECT_GT(rounds() / 2, successes);
}

static const struct known {
	const char *name;
	uint32_t type;
	uint64_t config;
} known[] = {
	{ "cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
	{ "major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ },
	{ "cpu-migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS },
	{ "cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES },
	{ "ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES },
	{ "LLC-load-misses", PERF_TYPE_HW_CACHE, 0x10002 },
	{ "dTLB-stores", PERF_TYPE_HW_CACHE, 0x103 },
	{ "r1c0", PERF_TYPE_RAW, 0x1c0 },
	{ "r0xffffffffffffffff", PERF_TYPE_RAW, UINT64_MAX },
};

static char *add_styled(char *end, const char *word)
{
	static const char *const spaces[] = { "", "", " ", "\t", "\n " };

	end = stpcpy(end, spaces[random_below(ARRAY_SIZE(spaces))]);
	for (; *word; word++)
		*end++ = (char)(random_below(3) ? *word : toupper(*word));
	return stpcpy(end, spaces[random_below(ARRAY_SIZE(spaces))]);
}

/* Writes a list from the events that it should give, and returns their number. */
static unsigned int compose(char *end, struct kpmc_event *events)
{
	static const char *const modes[] = { "", ":u", ":k", ":ku" };
	unsigned int nr = 1 + random_below(8), left_in_group = 0;

	for (unsigned int i = 0; i < nr; i++) {
		const struct known *event = &known[random_below(ARRAY_SIZE(known))];
		unsigned int mode = random_below(ARRAY_SIZE(modes));

		if (!left_in_group && !random_below(4)) {
			left_in_group = 1 + random_below(nr - i);
			end = add_styled(end, "{");
		}
		events[i] = (struct kpmc_event){
			.type = event->type, .config = event->config,
			.flags = mode | (left_in_group ? KPMC_EVENT_PINNED : 0),
		};
		end = add_styled(add_styled(end, event->name), modes[mode]);
		if (left_in_group && !--left_in_group)
			end = add_styled(end, "}");
		end = add_styled(end, i + 1 < nr || random_below(2) ? "," : "");
	}
	return nr;
}

/* Returns the number of events that the module made of the list, or its error. */
static int parse_in_module(int device, struct fx_call opening, struct kpmc_event *events)
{
	struct kpmc_ioc_describe about = {
		.size = sizeof(about), .flags = KPMC_DESCRIBE_BY_NAME, .name = "parsed",
		.events = (uintptr_t)events, .nr_events = KPMC_MAX_EVENTS,
		.event_size = sizeof(*events),
	};
	int set = fx_open(opening);

	if (set < 0)
		return set;
	must(!call(device, KPMC_IOC_DESCRIBE, &about), "describe");
	close(set);
	return (int)about.nr_events;
}

static void damage(char *list)
{
	static const char marks[] = "{},:/=* \\\"0rxuk-\x01\xff";

	for (unsigned int n = 1 + random_below(3); n && *list; n--)
		list[random_below(strlen(list))] = marks[random_below(sizeof(marks))];
}

TEST(event_lists)
{
	int device = open("/dev/pmc", O_RDWR | O_CLOEXEC), nr_refused = 0;

	for (unsigned int round = 0; round < rounds() / 10; round++) {
		struct fx_call opening = {
			.name = "parsed", .flags = KPMC_SET_STOPPED | KPMC_SET_LENIENT, .cpus = 1,
		};
		struct kpmc_event wanted[KPMC_MAX_EVENTS], got[KPMC_MAX_EVENTS];
		int nr = (int)compose(opening.list, wanted);

		ASSERT_EQ(nr, parse_in_module(device, opening, got)) TH_LOG("%s", opening.list);
		for (int i = 0; i < nr; i++) {
			size_t size = offsetof(struct kpmc_event, label);

			ASSERT_EQ(0, memcmp(&wanted[i], &got[i], size)) TH_LOG("%s", opening.list);
		}
		for (int i = 0; i < 10; i++) {
			damage(opening.list);
			nr = parse_in_module(device, opening, got);
			ASSERT_TRUE(nr > 0 || nr == -EINVAL || nr == -ENOENT) TH_LOG("%d", nr);
			nr_refused += nr < 0;
		}
	}
	EXPECT_LT(rounds() / 2, nr_refused);
}

TEST_HARNESS_MAIN
