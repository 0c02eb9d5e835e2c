// `warpfarm run`: read the job, run its points on all ranks, and write or print the rows.
// Only rank 0 speaks, or returns a status other than 0: mpirun kills the other ranks at the first that does.
#include "driver/process/command.h"

#include "driver/farm/sweep/dry_run.h"
#include "driver/farm/sweep/ending.h"
#include "driver/farm/sweep/printed_rows.h"
#include "driver/process/clock.h"
#include "driver/process/launcher.h"
#include "driver/process/stop.h"
#include "driver/store/results.h"
#include <inttypes.h>
#include <math.h>

enum {
  WORKLOAD,
  ARCH,
  SET,
  DEFINE,
  POINTS,
  PARTS,
  OUTPUT,
  THREADS,
  DRY_RUN,
  SHARD,
  STOP_AFTER,
  REUSE,
  FORCE,
  NO_SHARING,
  TRACE_MEMORY,
  FLAG_COUNT
};
static const Flag FLAGS[FLAG_COUNT + 1] = {
    [WORKLOAD] = {"--workload", "NAME|PATH", "a built-in kernel, a kernel file, a trace or a .cu file", true},
    [ARCH] = {"--arch", "A,B", "built-in archs or arch files; the default is " ARCH_DEFAULT, true},
    [SET] = {"--set", "NAME=VALUES", "a parameter's values: 4, or 1,2,8, or 1..8, or 4..32+4, or 16..128x2", true},
    [DEFINE] = {"-D", "NAME=VALUES", "a macro of the .cu workloads, with values as for --set", true},
    [POINTS] = {"--points", "FILE.csv", "explicit designs: a column for each parameter, a row for each design", false},
    [PARTS] = {"--parts", NULL, "with -o, store a row for each launch too", false},
    [OUTPUT] = {"-o", "OUT.h5", "write all columns to this file; without it, a table is printed", false},
    [THREADS] = {"--threads", "N", "worker threads of each rank; the default is one for each of its CPUs", false},
    [DRY_RUN] = {"--dry-run", NULL,
                 "check the job, count its points and simulations, and estimate its file and core-hours", false},
    [SHARD] = {"--shard", "I/N", "run only share I of N, counted from 0; 'warpfarm merge' joins their files", false},
    [STOP_AFTER] = {"--stop-after", "SECONDS", "save the finished rows and stop, with status 75", false},
    [REUSE] = {"--reuse", "OLD.h5", "copy the rows that this earlier result already has, and run only the others",
               false},
    [FORCE] = {"--force", NULL, "discard the output and its journal, and start again", false},
    [NO_SHARING] = {"--no-sharing", NULL, "simulate each point, even if another must give the same result", false},
    [TRACE_MEMORY] = {"--trace-memory", "MIB",
                      "what a rank keeps of loaded traces; the default is a quarter of its memory", false}};

static bool read_trace_memory(const char *flag, size_t *bytes, Error *error) {
  enum { MOST_MIB = 1 << 30 };
  int64_t mib = 0;
  if (flag && (!text_to_integer(flag, &mib) || mib < 1 || mib > MOST_MIB))
    return error_set(error, "--trace-memory must be a whole number of MiB from 1 to %d, not '%s'", MOST_MIB, flag);
  *bytes = (size_t)mib << 20;
  return true;
}

static bool read_options(const Arguments *arguments, const Ranks *ranks, SweepOptions *options, Error *error) {
  const char *limit = command_flag(arguments, STOP_AFTER), *shard = command_flag(arguments, SHARD);
  double seconds = INFINITY;
  options->job_name = arguments->operands.count ? arguments->operands.items[0] : "from flags";
  options->output = command_flag(arguments, OUTPUT);
  options->reuse = command_flag(arguments, REUSE);
  options->is_dry = command_flag(arguments, DRY_RUN);
  options->force = command_flag(arguments, FORCE);
  options->shares_nothing = command_flag(arguments, NO_SHARING);
  if (!read_trace_memory(command_flag(arguments, TRACE_MEMORY), &options->trace_bytes, error)) return false;
  if (!pool_count_threads(command_flag(arguments, THREADS), ranks->cpus, &options->threads, error)) return false;
  if (limit && (!text_to_real(limit, &seconds) || seconds < 0))
    return error_set(error, "--stop-after must be a number of seconds, not '%s'", limit);
  if (shard && !shard_parse(shard, &options->shard, error))
    return error_set(error, "--shard %s: %s", shard, error->message);
  if (shard && !options->output && !command_flag(arguments, DRY_RUN))
    return error_set(error, "--shard needs -o, for a file that 'warpfarm merge' can read");
  options->stop_seconds = options->start_seconds + seconds;
  stop_set_deadline(options->stop_seconds);
  return !limit || options->output || error_set(error, "--stop-after needs -o, or the finished rows would be lost");
}

static bool read_job(const Arguments *arguments, Job *job, Error *error) {
  const Texts *flags = arguments->flags;
  JobFlags overrides = {flags[WORKLOAD], flags[ARCH],
                        flags[SET],      command_flag(arguments, POINTS),
                        flags[DEFINE],   command_flag(arguments, PARTS)};
  return (!arguments->operands.count || job_read(job, arguments->operands.items[0], error)) &&
         job_apply_flags(job, &overrides, error);
}

static bool check_printable(const Sweep *sweep, Error *error) {
  return sweep->options.output || sweep->rows <= PRINTED_ROW_LIMIT ||
         error_set(error, "%" PRIu64 " points are too many to print; write them to a file with -o OUT.h5", sweep->rows);
}

// Who gives --threads has chosen how many CPUs to use.
static void warn_of_idle_cpus(const Arguments *arguments, const Ranks *ranks, Sweep *sweep) {
  Error warning;
  if (!command_flag(arguments, THREADS) && launcher_leaves_cpus_idle(ranks->host_cpus, ranks->hosts, &warning))
    words_add(arguments->arena, &sweep->space.inputs.warnings, warning.message);
}

static bool begin(const Arguments *arguments, const Ranks *ranks, Sweep *sweep, Error *error) {
  warn_of_idle_cpus(arguments, ranks, sweep);
  return ranks_agree(ranks, check_printable(sweep, error), error) && sweep_begin(sweep, error);
}

static ExitStatus run_sweep(const Arguments *arguments, const Ranks *ranks, SweepOptions options) {
  bool leads = ranks->rank == 0, is_dry = command_flag(arguments, DRY_RUN);
  Job job = {.arena = arguments->arena};
  Sweep sweep = {0};
  Error error = {0};
  ExitStatus status = EXIT_DONE;
  bool is_ready =
      ranks_agree(ranks, read_options(arguments, ranks, &options, &error) && read_job(arguments, &job, &error),
                  &error) &&
      sweep_open(&sweep, ranks, &job, &options, &error) && (is_dry || begin(arguments, ranks, &sweep, &error));
  if (!is_ready) {
    if (leads) status = command_fail(EXIT_BAD_INPUT, &error);
  } else if (is_dry) {
    if (leads) status = dry_run_print(&sweep);
  } else {
    stop_set_mode(STOP_ON_REQUEST);
    SweepEnd end = sweep_run(&sweep, &error);
    if (leads) status = ending_deliver(&sweep, end, &error);
  }
  if (!leads) stop_set_deadline(INFINITY); // rank 0 decides how long it goes on
  sweep_close(&sweep);
  return status;
}

static ExitStatus run(const Arguments *arguments) {
  Error error;
  if (!launcher_check(&error)) return launcher_is_first() ? command_fail(EXIT_BAD_INPUT, &error) : EXIT_DONE;
  SweepOptions options = {.start_seconds = clock_seconds()};
  stop_set_mode(STOP_AT_ONCE);
  results_start_library();
  Ranks ranks = ranks_start();
  ExitStatus status = run_sweep(arguments, &ranks, options);
  fflush(stdout);
  ranks_end(&ranks, status);
  return status;
}

const Command command_run = {
    .name = "run",
    .operands = "[JOB]",
    .summary = "Run a sweep, alone or under mpirun or srun, and print or store its rows",
    .details = "JOB is a YAML file or a built-in job ('warpfarm list jobs'). Flags override it, or are the whole job.\n"
               "With -o, a run that was stopped or killed resumes when it is run again.\n\n"
               "Examples:\n"
               "  warpfarm run --workload chain --set ilp=1..4 --set warps=4..16x2\n"
               "  warpfarm run --workload traces/gemm --arch v100,h100 --set sms=16..128x2 -o out.h5\n"
               "  mpirun --map-by ppr:1:node --bind-to none warpfarm run job.yaml -o out.h5\n",
    .most_operands = 1,
    .flags = FLAGS,
    .run = run};
