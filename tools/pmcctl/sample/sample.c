// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl sample: where an event happens. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "hotspots.h"
#include "print/csv.h"
#include "print/format.h"
#include "print/message.h"
#include "run/device.h"
#include "run/watch.h"
#include "samplers.h"

static struct sample_options {
	char *events;
	struct scope scope;
	struct output_options output;
	struct sampling sampling;
	uint64_t buffer_bytes;
} options;

static const struct cli_option sample_options[] = {
	OPT_EVENTS(&options.events),
	OPT_ALL_CPUS(&options.scope),
	OPT_CPUS(&options.scope),
	OPT_PIDS(&options.scope),
	OPT_TIDS(&options.scope),
	OPT_FORMAT(&options.output),
	OPT_OUTPUT(&options.output),
	OPT_PERIOD('c', "count", "N", &options.sampling.period, "take a sample every N events"),
	OPT_COUNT('F', "freq", "HZ", &options.sampling.frequency, "take so many samples a second"),
	OPT_BOOL('g', "stacks", &options.sampling.stacks,
		 "record the kernel's stack, for --format folded"),
	OPT_BUFFER(&options.buffer_bytes),
	{},
};

struct sample_run {
	struct samplers samplers;
	struct records records;
	struct maps maps;
	struct hotspots hotspots;
	struct output output;
	struct workload workload;
	double round_began;
};

static int handle_sample(const struct kpmc_record *record, void *data)
{
	struct sample_run *run = data;
	struct user_place user = {};

	if (record->type != KPMC_RECORD_SAMPLE)
		return 0;
	maps_advance(&run->maps, record->time_ns);
	if (record->nr_values > record->sample.nr_kernel)
		user = maps_find(&run->maps, record->pid,
				 upmc_record_values(record)[record->sample.nr_kernel]);
	hotspots_add(&run->hotspots, record, user);
	return 0;
}

/*
 * Once the stream is empty, every sample from before this round has been read. The changes of
 * mappings up to then can be applied, which keeps their ring from filling.
 */
static int catch_up(void *data)
{
	struct sample_run *run = data;

	if (!run->records.has_more) {
		maps_advance(&run->maps, (uint64_t)(run->round_began * 1e9));
		run->round_began = now_seconds();
	}
	return 0;
}

static double share_of(const struct hotspots *hotspots, const struct hotspot *spot)
{
	double total = (double)hotspots->nr_events;

	return total ? 100.0 * (double)spot->nr_events / total : 0;
}

static void print_heading(FILE *out, const struct sample_run *run)
{
	const struct upmc_event *event = upmc_events_get(run->samplers.events, 0);
	uint64_t period = sampling_period(&options.sampling, event);

	fprintf(out, "%" PRIu64 " samples of %s, ", run->hotspots.nr_samples, event->item_name);
	if (period)
		fprintf(out, "one every %" PRIu64 "\n", period);
	else
		fprintf(out, "at %" PRIu64 " Hz\n", sampling_frequency(&options.sampling, event));
	if (run->hotspots.nr)
		fprintf(out, "\n%7s %10s  %-40s %s\n", "SHARE", "SAMPLES", "SYMBOL", "PLACE");
}

static void print_hotspots(FILE *out, const void *data)
{
	const struct sample_run *run = data;
	const struct hotspots *hotspots = &run->hotspots;
	unsigned int format = options.output.format;

	if (format == FORMAT_TABLE)
		print_heading(out, run);
	else if (format == FORMAT_CSV)
		fputs("symbol,place,samples,events,percent\n", out);
	for (size_t i = 0; i < hotspots->nr; i++) {
		const struct hotspot *spot = &hotspots->all[i];

		if (format == FORMAT_TABLE) {
			fprintf(out, "%6.2f%% %10" PRIu64 "  %-40s %s\n", share_of(hotspots, spot),
				spot->nr_samples, spot->name, spot->place);
		} else if (format == FORMAT_FOLDED) {
			fprintf(out, "%s %" PRIu64 "\n", spot->name, spot->nr_samples);
		} else {
			print_csv_text(out, spot->name, ",");
			fputc(',', out);
			print_csv_text(out, spot->place, ",");
			fprintf(out, ",%" PRIu64 ",%" PRIu64 ",%.2f\n", spot->nr_samples,
				spot->nr_events, share_of(hotspots, spot));
		}
	}
}

static int report(struct sample_run *run)
{
	int status = samplers_stop(&run->samplers) ?: records_read_all(&run->records) ?:
		     hotspots_resolve(&run->hotspots, options.output.format == FORMAT_FOLDED) ?:
		     output_write(&run->output, print_hotspots, run, true);

	records_warn_of_loss(&run->records, "samples", "sample less often");
	samplers_warn(&run->samplers, run->hotspots.nr_samples, run->hotspots.nr_events);
	if (run->maps.nr_lost)
		pr_warn("%" PRIu64 " changes of mappings were lost, %s",
			run->maps.nr_lost, "so user symbols may be missing or wrong");
	if (!status && !run->hotspots.nr_samples)
		pr_note("there were no samples: run for longer, or sample more often");
	return status;
}

static int measure(struct sample_run *run)
{
	const struct watch watch = {
		.scope = &options.scope,
		.records = &run->records,
		.after_records = catch_up,
		.other_fd = run->maps.changes ? upmc_ring_fd(run->maps.changes) : -1,
		.data = run,
	};
	int status = watch_workload(&run->workload, &watch), report_status = report(run);

	if (status == WORKLOAD_RUNS)
		status = workload_wait(&run->workload);
	return status ?: report_status;
}

static int sample(struct sample_run *run, char **command)
{
	int status = workload_prepare(&run->workload, command);

	if (status)
		return status;
	status = samplers_open(&run->samplers, run->workload.pid);
	if (!status)
		maps_open(&run->maps);
	status = status ?: samplers_start(&run->samplers);
	if (status)
		workload_cancel(&run->workload);
	else
		status = workload_release(&run->workload) ?: measure(run);
	samplers_close(&run->samplers);
	hotspots_free(&run->hotspots);
	maps_close(&run->maps);
	return status;
}

static const char *default_event(struct upmc_device *device)
{
	return can_count(device, "cycles") ? "cycles" : "cpu-clock";
}

static int check_event(const struct upmc_events *events)
{
	const struct upmc_event *last = upmc_events_get(events, upmc_events_count(events) - 1);

	if (last->item)
		return pr_err("sample takes one event, and '%s' is another", last->item_name);
	if (last->precise_ip || (last->flags & UPMC_EVENT_MOST_PRECISE))
		pr_note("the module's samples are never precise, and may skid");
	return 0;
}

static int sample_with(struct upmc_device *device, const struct args *args)
{
	struct upmc_events *events = upmc_events_parse(options.events ?: default_event(device));
	struct sample_run run = {
		.samplers = {
			.scope = &options.scope, .sampling = &options.sampling, .events = events,
		},
		.records = { .handle = handle_sample, .data = &run },
	};
	int status = !events ? pr_lib_err() :
		     check_event(events) ?: output_prepare(&run.output, &options.output, stdout) ?:
		     records_open(&run.records, device, options.buffer_bytes);

	run.samplers.stream = run.records.stream;
	status = status ?: sample(&run, args->words);
	upmc_stream_close(run.records.stream);
	upmc_events_free(events);
	return status;
}

static int run_sample(const struct args *args)
{
	const char *misuse = options.sampling.period && options.sampling.frequency ?
			     "-c gives a period, and -F a frequency: choose one" :
			     find_scope_misuse(&options.scope, args->nr);

	if (misuse)
		return pr_usage_err("%s: see 'pmcctl sample --help'", misuse);
	return with_device(sample_with, args);
}

const struct command sample_command = {
	.name = "sample",
	.summary = "show the symbols, or the stacks, in which an event happens",
	.synopsis = "[-e EVENT] [-c N | -F HZ] [-g] [OPTION...] [--] [COMMAND...]",
	.details = "Samples COMMAND, or with -a, -C, -p or -t what 'pmcctl stat' would count. The\n"
		   "default is cycles, or without a PMU cpu-clock, at 1000 Hz.",
	.example = "pmcctl sample -F 997 -g --format folded -o stacks.txt make",
	.options = sample_options,
	.prints = PRINTS_SAMPLES,
	.max_args = TAKES_COMMAND,
	.run = run_sample,
};
