// `warpfarm fit`: every rank reads the table; rank 0 fits and writes the arch, and the others simulate for it.
#include "driver/process/command.h"

#include "driver/farm/fit/report.h"
#include "driver/farm/pool.h"
#include "driver/job/space/resolved.h"
#include "driver/process/clock.h"
#include "driver/process/launcher.h"
#include "driver/process/replace.h"
#include "driver/store/overwrite.h"
#include "sim/engine/host/bulk.h"
#include "sim/io/text.h"
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ARCH, VARY, OUTPUT, THREADS, FLAG_COUNT };
static const Flag FLAGS[FLAG_COUNT + 1] = {
    [ARCH] = {"--arch", "BASE", "the arch to start from; the default is FOLDER/arch.yaml, or else " ARCH_DEFAULT,
              false},
    [VARY] = {"--vary", "NAME=LOW..HIGH", "fit this machine parameter, in place of the usual latencies and rates",
              true},
    [OUTPUT] = {"-o", "ARCH.yaml", "the arch to write; only an earlier fit's is replaced", false},
    [THREADS] = {"--threads", "N", "worker threads of each rank; the default is one for each of its CPUs", false}};

typedef struct {
  const char *output;
  const char *folder_arch; // or NULL. It is not overwritten, even where --arch takes its place
  uint32_t threads;
  Measured measured;
  Origins origins;
  VariedSet varied;
} Request;

static void warn_of_unused_arch(Arena *arena, const char *table) {
  const char *slash = strrchr(table, '/');
  const char *arch = arena_printf(arena, "%.*sarch.yaml", slash ? (int)(slash + 1 - table) : 0, table);
  if (!access(arch, F_OK))
    command_warn("the base is " ARCH_DEFAULT ", not %s; for that, name its folder or give it to --arch", arch);
}

static bool read_request(const Arguments *arguments, const Ranks *ranks, Request *request, Error *error) {
  Arena *arena = arguments->arena;
  const char *table = arguments->operands.items[0], *base = command_flag(arguments, ARCH);
  if (path_is_folder(table)) {
    const char *slash = table[strlen(table) - 1] == '/' ? "" : "/";
    request->folder_arch = arena_printf(arena, "%s%sarch.yaml", table, slash);
    table = arena_printf(arena, "%s%smeasured.csv", table, slash);
    if (!base && access(request->folder_arch, F_OK))
      return error_at(error, arguments->operands.items[0], 0, "has no arch.yaml; name the base with --arch");
  } else if (!base && !ranks->rank) {
    warn_of_unused_arch(arena, table);
  }
  if (!base) base = request->folder_arch ? request->folder_arch : ARCH_DEFAULT;
  request->output = command_flag(arguments, OUTPUT);
  if (!request->output) return error_set(error, "name the arch to write, with -o ARCH.yaml");
  return pool_count_threads(command_flag(arguments, THREADS), ranks->cpus, &request->threads, error) &&
         measured_read(arena, table, base, &request->measured, error) &&
         origins_read(arena, base, &request->origins, error) &&
         varied_choose(arena, arguments->flags[VARY], &request->measured, &request->origins, &request->varied, error);
}

// Hosts may see different files under one path.
static bool check_same_table(const Ranks *ranks, const Measured *measured, Error *error) {
  Resolved resolved = {0};
  bool is_resolved = resolved_make(&measured->space, &resolved, error);
  uint64_t own = bytes_checksum(cursor_of_text(resolved.sha256));
  for (const Measurement *item = measured->items.items; item < measured->items.items + measured->items.count; item++) {
    const double fields[] = {(double)item->row, (double)(measured->metrics.items[item->metric] - metrics), item->value};
    own = 31 * own + bytes_checksum((ByteCursor){(const uint8_t *)fields, (const uint8_t *)fields + sizeof fields});
  }
  uint64_t first = own;
  ranks_share(ranks, &first, sizeof first);
  return is_resolved && (own == first || error_set(error, "the table or its files differ from those of rank 0"));
}

// An arch that was written by hand cannot be made again.
static bool check_replaceable(const char *path, Error *error) {
  static const char mark[] = "# " REPORT_ARCH_MARK;
  struct stat status;
  if (stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size) return true;
  char start[sizeof mark] = "";
  FILE *file = fopen(path, "re");
  if (!file) return error_system(error, path, "read");
  bool is_fitted = fgets(start, sizeof start, file) && !strcmp(start, mark);
  fclose(file);
  return is_fitted ||
         error_at(error, path, 0, "exists and is no fitted arch; remove it, or give the output another name");
}

static bool check_output(const Request *request, Error *error) {
  const Words *inputs = &request->measured.space.inputs.paths;
  return overwrite_check(request->output, &request->folder_arch, 1, error) &&
         overwrite_check_side_file(request->output, inputs->list.items, inputs->list.count, error) &&
         check_replaceable(request->output, error);
}

static bool write_arch(Arena *arena, const Request *request, const Fit *fit, Error *error) {
  Replacement output = {0};
  if (!replace_begin(&output, request->output, error)) return false;
  report_write_arch(arena, fit, &request->origins, output.file);
  return replace_finish(&output, error);
}

static void warn_of_set_params(const Request *request) {
  const Measured *measured = &request->measured;
  for (const Varied *varied = request->varied.items; varied < request->varied.items + request->varied.count; varied++) {
    size_t row = 0;
    while (row < measured->row_count && measured_sets(measured, row, varied->param)) row++;
    if (varied->is_named && row == measured->row_count)
      command_warn("every row sets %s itself, so it cannot be fitted", varied->param->name);
  }
}

// The report comes first, so that the fitted values are not lost if the disk is full.
static ExitStatus lead(Arena *arena, const Request *request, Runner *runner) {
  Fit fit;
  Error error = {0};
  command_warn_all(&request->measured.space.inputs.warnings);
  warn_of_set_params(request);
  bool is_fitted = fit_run(arena, runner, &request->varied, &fit, &error);
  trials_end(runner);
  if (!is_fitted) return command_fail(EXIT_BAD_INPUT, &error);
  report_print(arena, &fit, stdout);
  fflush(stdout);
  if (!write_arch(arena, request, &fit, &error)) return command_fail(EXIT_ERROR, &error);
  command_print(stderr, "%s: %" PRIu64 " simulations in %.1f s\n", request->output, runner->simulations,
                clock_seconds() - runner->start_seconds);
  return EXIT_DONE;
}

static ExitStatus fit_on_ranks(const Arguments *arguments, const Ranks *ranks, Request *request) {
  Error error = {0};
  bool is_ready = ranks_agree(ranks, read_request(arguments, ranks, request, &error), &error) &&
                  ranks_agree(ranks, check_same_table(ranks, &request->measured, &error), &error) &&
                  ranks_agree(ranks, ranks->rank || check_output(request, &error), &error) &&
                  ranks_agree(ranks, measured_capture(&request->measured, &error), &error);
  if (!is_ready) return ranks->rank ? EXIT_DONE : command_fail(EXIT_BAD_INPUT, &error);
  bulk_keep_memory();
  Runner runner = trials_start(ranks, request->threads, &request->measured);
  if (!ranks->rank) return lead(arguments->arena, request, &runner);
  trials_serve(&runner, arguments->arena);
  return EXIT_DONE;
}

static ExitStatus run(const Arguments *arguments) {
  Error error;
  if (!launcher_check(&error)) return launcher_is_first() ? command_fail(EXIT_BAD_INPUT, &error) : EXIT_DONE;
  Ranks ranks = ranks_start();
  Request request = {0};
  ExitStatus status = fit_on_ranks(arguments, &ranks, &request);
  measured_close(&request.measured);
  ranks_end(&ranks, status);
  return status;
}

const Command command_fit = {
    .name = "fit",
    .operands = "MEASURED.csv|FOLDER",
    .summary = "Make an arch whose simulations match a table of measurements",
    .details =
        "In the table, 'workload' is a built-in kernel or a path, parameter columns set each row's point, and\n"
        "metric columns are what to match. A FOLDER holds measured.csv and arch.yaml, as 'probe' writes them.\n\n"
        "Examples:\n"
        "  warpfarm fit mine -o mine.yaml\n"
        "  mpirun warpfarm fit times.csv --arch a100 --vary l2_latency=150..400 -o mine.yaml\n",
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS,
    .run = run};
