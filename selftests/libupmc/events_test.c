// SPDX-License-Identifier: GPL-2.0-only
/* The event parser, on machines that are made up as folders. */
#include <ctype.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>

#include "harness.h"
#include "self.h"

#define ROUNDS 300

/* Each is a file's path, a space, and what it holds. */
static const char *const server[] = {
	"cpu/type 4", "cpu/format/event config:0-7,32-35", "cpu/format/umask config:8-15",
	"cpu/format/edge config:18", "cpu/format/inv config:23", "cpu/format/cmask config:24-31",
	"cpu/format/ldlat config1:0-15", "cpu/format/wide config2:0-63",
	"cpu/format/far config3:0-7", "cpu/events/mem-loads event=0xcd,umask=0x1,ldlat=3",
	"cpu/events/PM_UPPER event=0x7", "cpu/events/needy event=0x9,umask=?",
	"cpu/events/broken nonsense=1",
	"power/type 9", "power/cpumask 0,8", "power/format/event config:0-7",
	"power/events/energy-pkg event=0x02", "power/events/energy-pkg.unit Joules",
	"power/events/energy-pkg.scale 2.5e-10",
	"uncore_imc_0/type 10", "uncore_imc_0/cpumask 0", "uncore_imc_0/format/event config:0-7",
	"uncore_imc_0/events/cas event=4",
	"uncore_imc_1/type 11", "uncore_imc_1/cpumask 8", "uncore_imc_1/format/event config:0-7",
	"uncore_imc_1/events/cas event=5",
	"uncore_imc_free_0/type 12", "uncore_imc_free_0/cpumask 0",
	"software/type 1", NULL
};

static const char *const laptop[] = {
	"cpu_atom/type 8", "cpu_atom/cpus 4-7", "cpu_atom/format/event config:0-7",
	"cpu_atom/events/both event=1",
	"cpu_core/type 4", "cpu_core/cpus 0-3", "cpu_core/format/event config:0-7",
	"cpu_core/events/both event=2", "cpu_core/events/slots event=3",
	"cpu_asleep/type 9", "cpu_asleep/cpus ", NULL
};

static char root[32];

static void make_machine(const char *const *files)
{
	snprintf(root, sizeof(root), "/tmp/pmc-sysfs-XXXXXX");
	must(mkdtemp(root) && !setenv("SYSFS_PATH", root, 1), root);
	for (; *files; files++) {
		int len = (int)strcspn(*files, " ");
		char path[PATH_MAX];
		FILE *file;

		snprintf(path, sizeof(path), "%s/bus/event_source/devices/%.*s", root, len, *files);
		for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
			*slash = '\0';
			mkdir(path, 0700);
			*slash = '/';
		}
		file = fopen(path, "we");
		must(file && fprintf(file, "%s\n", *files + len + 1) > 0 && !fclose(file), path);
	}
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	return remove(path);
}

FIXTURE(machine) {
	char text[8192];
};

FIXTURE_SETUP(machine)
{
	/* libpfm4 then knows a CPU's events on any machine. */
#ifdef __aarch64__
	setenv("LIBPFM_FORCE_PMU", "arm_n1", 1);
#else
	setenv("LIBPFM_FORCE_PMU", "skl", 1);
#endif
}

FIXTURE_TEARDOWN(machine)
{
	nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static int describe_event(char *text, size_t size, const struct upmc_event *event, bool names)
{
	return snprintf(text, size, "%s%s%u %" PRIx64 ",%" PRIx64 ",%" PRIx64 " %x%s%s;",
			names ? event->name : "", names ? " " : "", event->type, event->config,
			event->config1, event->config2, event->flags & 0xffff,
			event->cpus ? " @" : "", event->cpus ? event->cpus : "");
}

/* "name type configs modifiers @cpus;" for each; or the error. */
static const char *describe(char *text, size_t size, const char *list, bool names)
{
	struct upmc_events *events = upmc_events_parse(list);
	size_t len = 0;

	snprintf(text, size, "%s", events ? "" : upmc_error());
	for (unsigned int i = 0; events && i < upmc_events_count(events) && len < size; i++)
		len += (size_t)describe_event(text + len, size - len, upmc_events_get(events, i),
					      names);
	upmc_events_free(events);
	return text;
}

#define MEANS(list, meaning) \
	EXPECT_STREQ(meaning, describe(self->text, sizeof(self->text), list, true))

static bool refused(const char *list, int err, const char *words)
{
	struct upmc_events *events = upmc_events_parse(list);
	bool as_expected = !events && error_has(words) && errno == err;

	upmc_events_free(events);
	return as_expected;
}

TEST_F(machine, terms_go_where_the_formats_say)
{
	make_machine(server);
	MEANS("cpu/event=0x3c,umask=2,edge,inv=1,cmask=16/",
	      "cpu/event=0x3c,umask=2,edge,inv=1,cmask=16/ 4 1084023c,0,0 0;");
	MEANS("cpu/event=0x1c2/k", "cpu/event=0x1c2/k 4 1000000c2,0,0 2;");
	MEANS("cpu/wide=0xffffffffffffffff/:u",
	      "cpu/wide=0xffffffffffffffff/u 4 0,0,ffffffffffffffff 1;");
	MEANS("cpu/config=0x1ff,event=2,config1=010/",
	      "cpu/config=0x1ff,event=2,config1=010/ 4 102,a,0 0;");
	MEANS("cpu/event=1,name='Mine,too:1'/u", "Mine,too:1 4 1,0,0 1;");
	MEANS("4/umask=1/,77/config=5/", "4/umask=1/ 4 100,0,0 0;77/config=5/ 77 5,0,0 0;");
	MEANS("cpu/r1a8/,cpu/L1-dcache-stores/,software/cs/",
	      "cpu/r1a8/ 4 1a8,0,0 0;cpu/l1-dcache-stores/ 3 100,0,0 0;software/cs/ 1 3,0,0 0;");
	MEANS("cycles/name=c/k,r8/umask=1/", "c 0 0,0,0 2;r8/umask=1/ 4 108,0,0 0;");
}

TEST_F(machine, named_events)
{
	make_machine(server);
	MEANS("mem-loads:u", "mem-loads:u 4 1cd,3,0 1;");
	MEANS("cpu/ldlat=30,Mem-Loads/", "cpu/ldlat=30,mem-loads/ 4 1cd,1e,0 0;");
	MEANS("mem-loads/ldlat=4/", "mem-loads/ldlat=4/ 4 1cd,4,0 0;");
	MEANS("cpu/event=mem-loads/", "cpu/event=mem-loads/ 4 1cd,3,0 0;");
	MEANS("pm_upper", "PM_UPPER 4 7,0,0 0;");
	MEANS("cpu/needy,umask=2/", "cpu/needy,umask=2/ 4 209,0,0 0;");
}

TEST_F(machine, uncore_instances_masks_and_scales)
{
	const struct upmc_event *event;
	struct upmc_events *events;

	make_machine(server);
	MEANS("imc/cas/", "uncore_imc_0/cas/ 10 4,0,0 0 @0;uncore_imc_1/cas/ 11 5,0,0 0 @8;");
	MEANS("CAS", "uncore_imc_0/cas/ 10 4,0,0 0 @0;uncore_imc_1/cas/ 11 5,0,0 0 @8;");
	MEANS("*imc*1/event=1/", "*imc*1/event=1/ 11 1,0,0 0 @8;");
	MEANS("uncore_imc_0/cas/", "uncore_imc_0/cas/ 10 4,0,0 0 @0;");

	events = upmc_events_parse("cs,energy-pkg");
	ASSERT_NE(NULL, events);
	event = upmc_events_get(events, 1);
	EXPECT_STREQ("Joules", event->unit);
	EXPECT_TRUE(event->scale == 0.00000000025);
	EXPECT_EQ(UPMC_EVENT_UNCORE, event->flags);
	EXPECT_EQ(1, event->item);
	EXPECT_EQ(1, upmc_event_counts_on(event, 8));
	EXPECT_EQ(0, upmc_event_counts_on(event, 1));
	EXPECT_EQ(NULL, upmc_events_get(events, 2));
	upmc_events_free(events);
}

TEST_F(machine, each_core_type)
{
	struct upmc_events *events;

	make_machine(laptop);
	MEANS("cycles:u,cs",
	      "cpu_atom/cycles/u 0 800000000,0,0 1 @4-7;cpu_core/cycles/u 0 400000000,0,0 1 @0-3;cs 1 3,0,0 0;");
	MEANS("r11", "cpu_atom/r11/ 8 11,0,0 0 @4-7;cpu_core/r11/ 4 11,0,0 0 @0-3;");
	MEANS("both", "cpu_atom/both/ 8 1,0,0 0 @4-7;cpu_core/both/ 4 2,0,0 0 @0-3;");
	MEANS("cpu/event=9,name=x/", "cpu_atom/x/ 8 9,0,0 0 @4-7;cpu_core/x/ 4 9,0,0 0 @0-3;");
	MEANS("cpu_atom/LLC-loads/", "cpu_atom/llc-loads/ 3 800000002,0,0 0 @4-7;");

	events = upmc_events_parse("{cycles,slots}");
	ASSERT_NE(NULL, events);
	ASSERT_EQ(3, upmc_events_count(events));
	for (unsigned int i = 0; i < 3; i++) {
		const struct upmc_event *event = upmc_events_get(events, i);

		EXPECT_EQ(1, event->group);
		EXPECT_EQ(i / 2, event->item);
		EXPECT_STREQ(i < 2 ? "cycles" : "slots", event->item_name);
		EXPECT_EQ(UPMC_EVENT_CORE | UPMC_EVENT_ONE_TYPE |
			  (i < 2 ? UPMC_EVENT_EACH_TYPE : 0), event->flags);
	}
	upmc_events_free(events);
}

/* The codes are those of Arm's and Intel's manuals. */
TEST_F(machine, vendor_names)
{
	make_machine(server);
#ifdef __aarch64__
	MEANS("L1D_CACHE_REFILL", "l1d_cache_refill 4 3,0,0 0;");
	MEANS("br_mis_pred:ukD", "br_mis_pred:ukD 4 10,0,0 7;");
	MEANS("arm_n1::br_mis_pred:k", "arm_n1::br_mis_pred:k 4 10,0,0 2;");
	EXPECT_TRUE(refused("l1d_cache_refil", ENOENT, "did you mean l1d_cache_refill"));
	EXPECT_TRUE(refused("br_mis_pred:zz=1", EINVAL, "libpfm4 refuses"));
#else
	MEANS("L2_RQSTS.MISS", "l2_rqsts.miss 4 3f24,0,0 0;");
	MEANS("l2_rqsts.miss:ukD", "l2_rqsts.miss:ukD 4 3f24,0,0 7;");
	MEANS("skl::L2_RQSTS:MISS:k:c=1:e", "skl::l2_rqsts:miss:k:c=1:e 4 1043f24,0,0 2;");
	MEANS("l2_rqsts:miss:u:k", "l2_rqsts:miss:u:k 4 3f24,0,0 3;");
	EXPECT_TRUE(refused("l2_rqst.miss", ENOENT, "did you mean l2_rqsts.miss"));
	EXPECT_TRUE(refused("l2_rqsts.mis", EINVAL, "did you mean l2_rqsts.miss"));
#endif
}

TEST_F(machine, refusals_name_the_cause)
{
	static const struct {
		const char *list;
		int err;
		const char *words;
	} cases[] = {
		{ "cylces", ENOENT, "unknown event 'cylces': did you mean cycles?" },
		{ "cylces:u", ENOENT, "unknown event 'cylces': did you mean cycles?" },
		{ "migration", ENOENT, "did you mean migrations" },
		{ "instr", ENOENT, "did you mean instructions" },
		{ "mem-laods", ENOENT, "did you mean mem-loads" },
		{ "energy-pkg.scale", ENOENT, "unknown event" },
		{ "pwer/event=1/", ENOENT, "unknown PMU 'pwer': did you mean power?" },
		{ "cpu/umsk=1/", ENOENT, "unknown term 'umsk' for cpu: did you mean umask?" },
		{ "cs/event=1/", ENOENT, "unknown term 'event'" },
		{ "power/cycles/", ENOENT, "unknown term 'cycles' for power" },
		{ "cpu/../", ENOENT, "unknown term" },
		{ "cpu/umask=256/", ERANGE, "0x100 is too large for 'umask', which has 8 bits" },
		{ "cpu/umask=-1/", EINVAL, "bad term 'umask=-1'" },
		{ "cpu/config/", EINVAL, "bad term 'config'" },
		{ "cpu/config=0x10000000000000000/", EINVAL, "up to 64 bits" },
		{ "cpu/far=1/", EOPNOTSUPP, "config3" },
		{ "needy", EINVAL, "write cpu/needy,umask=N/" },
		{ "broken", EINVAL, "lacks the term 'nonsense'" },
		{ "cpu/cycles,mem-loads/", EINVAL, "names two events" },
		{ "cs/period=1,freq=1/", EINVAL, "not both" },
		{ "cpu/name=a b/", EINVAL, "bad name 'a b'" },
		{ "cpu/name=/", EINVAL, "bad name" },
		{ "cpu/event=1", EINVAL, "write PMU/term=value" },
		{ "cpu/event=1/x", EINVAL, "bad modifier" },
		{ "cycles:pppp", EINVAL, "bad modifier" },
		{ "cycles:", EINVAL, "bad modifier" },
		{ "{cycles}:z", EINVAL, "bad modifier" },
		{ ":u", EINVAL, "no event before it" },
		{ "{cs", EINVAL, "has no '}'" },
		{ " , ", EINVAL, "empty" },
		{ NULL, EINVAL, "empty" },
		{ "99999999999/config=1/", EINVAL, "too large for a PMU's type" },
	};
	char *many = calloc(UPMC_MAX_LIST + 2, strlen("cs,")), *end = many;

	make_machine(server);
	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
		EXPECT_TRUE(refused(cases[i].list, cases[i].err, cases[i].words));
	must(many, "calloc");
	for (int i = 0; many && i <= UPMC_MAX_LIST; i++)
		end = stpcpy(end, "cs,");
	EXPECT_TRUE(refused(many, E2BIG, "more than 1024"));
	free(many);
	EXPECT_FALSE(has_leaks());
}

static void append_random_event(char *list)
{
	static const char *const names[] = {
		"cycles", "branch-misses", "L1-icache-load-misses", "dTLB-stores", "r1a8", "r0xbe",
		"faults", "task-clock", "mem-loads", "energy-pkg", "cas", "pm_upper", "cpu/cycles/",
		"imc/event=0xa/", "cpu/event=0xab,edge,cmask=3/", "cpu/mem-loads,ldlat=9/",
	};
	static const char *const modifiers[] = { "", "", ":u", ":k", ":uk", ":D", ":Ie", ":G" };

	list += strlen(list);
	sprintf(list, "%s%s,", names[random_below(ARRAY_LENGTH(names))],
		modifiers[random_below(ARRAY_LENGTH(modifiers))]);
}

static void make_random_list(char *list)
{
	*list = '\0';
	for (unsigned int n = 1 + random_below(4); n; n--) {
		bool is_group = !random_below(3);

		sprintf(list + strlen(list), "%s", is_group ? "{" : "");
		for (unsigned int i = is_group ? 1 + random_below(3) : 1; i; i--)
			append_random_event(list);
		if (is_group)
			sprintf(list + strlen(list) - 1, "}%s,", random_below(2) ? ":u" : "");
	}
	list[strlen(list) - 1] = '\0';
}

static void restyle(const char *list, char *styled)
{
	static const char *const spaces[] = { "", "", " ", "\t", "  ", "\r\n" };

	for (; *list; list++) {
		bool is_mark = strchr(",:/={}", *list);

		styled = stpcpy(styled, is_mark ? spaces[random_below(ARRAY_LENGTH(spaces))] : "");
		*styled++ = (char)(random_below(2) ? toupper(*list) : tolower(*list));
		styled = stpcpy(styled, is_mark ? spaces[random_below(ARRAY_LENGTH(spaces))] : "");
		styled = stpcpy(styled, *list == ',' && !random_below(4) ? "," : "");
	}
	sprintf(styled, "%s", random_below(2) ? " , " : "");
}

TEST_F(machine, case_spaces_and_commas_change_nothing)
{
	char list[1024], styled[8192], plain[8192];

	make_machine(server);
	for (int round = 0; round < ROUNDS; round++) {
		make_random_list(list);
		restyle(list, styled);
		describe(plain, sizeof(plain), list, true);
		ASSERT_EQ(';', plain[strlen(plain) - 1]) TH_LOG("%s: %s", list, plain);
		ASSERT_STREQ(plain, describe(self->text, sizeof(self->text), styled, true))
			TH_LOG("%s", styled);
	}
}

TEST_F(machine, a_name_in_the_results_means_its_event)
{
	char list[1024], meaning[512];

	make_machine(server);
	for (int round = 0; round < ROUNDS / 3; round++) {
		struct upmc_events *events;

		make_random_list(list);
		events = upmc_events_parse(list);
		ASSERT_NE(NULL, events);
		for (unsigned int i = 0; i < upmc_events_count(events); i++) {
			const struct upmc_event *event = upmc_events_get(events, i);

			describe_event(meaning, sizeof(meaning), event, true);
			ASSERT_STREQ(meaning,
				     describe(self->text, sizeof(self->text), event->name, true));
		}
		upmc_events_free(events);
	}
}

TEST_F(machine, any_value_lands_in_its_bits)
{
	char list[256], meaning[256];

	make_machine(server);
	for (int round = 0; round < ROUNDS; round++) {
		uint64_t event = random_below(1 << 12), cmask = random_below(256);
		uint64_t wide = random_word();

		sprintf(list, "cpu/cmask=%" PRIu64 ",event=%#" PRIx64 ",wide=%" PRIu64 "/", cmask,
			event, wide);
		sprintf(meaning, "4 %" PRIx64 ",0,%" PRIx64 " 0;",
			event % 256 | cmask << 24 | event / 256 << 32, wide);
		ASSERT_STREQ(meaning, describe(self->text, sizeof(self->text), list, false));
	}
}

static bool is_one_column(const char *name)
{
	for (const char *c = name; *c; c++)
		if (*c <= ' ' || *c > '~')
			return !fprintf(stderr, "# in the name '%s'\n", name);
	return *name && strlen(name) < KPMC_LABEL_SIZE;
}

TEST_F(machine, damaged_lists_are_parsed_or_refused)
{
	static const char marks[] = ",:/={}' *?\n\033\377.0xr";
	int nr_parsed = 0;
	char list[1024];

	make_machine(server);
	/* Looking for near names would take most of the time. */
	setenv("LIBPFM_FORCE_PMU", "perf_raw", 1);
	for (int round = 0; round < ROUNDS; round++) {
		struct upmc_events *events;

		make_random_list(list);
		for (unsigned int n = 1 + random_below(2); n; n--)
			list[random_below((unsigned int)strlen(list) + !*list)] =
				marks[random_below(sizeof(marks))];
		errno = 0;
		events = upmc_events_parse(list);
		nr_parsed += !!events;
		ASSERT_TRUE(events || (errno && *upmc_error() && !strpbrk(upmc_error(), "\n\033")));
		for (unsigned int i = 0; events && i < upmc_events_count(events); i++)
			ASSERT_TRUE(is_one_column(upmc_events_get(events, i)->name));
		upmc_events_free(events);
	}
	EXPECT_LT(0, nr_parsed);
	EXPECT_GT(ROUNDS, nr_parsed);
	EXPECT_FALSE(has_leaks());
}

TEST_HARNESS_MAIN
