// `warpfarm show`: what stands behind a name. A built-in's name wins over a file, whose kind is told from its content.
#include "driver/process/command.h"

#include "driver/capture/source/cuda_source.h"
#include "driver/explain/catalog/describe.h"
#include "driver/job/inputs/launches.h"
#include "driver/job/space/resolved.h"
#include "driver/store/results.h"
#include "sim/base/bits.h"
#include "sim/base/embedded.h"
#include "sim/io/text.h"
#include "sim/machine/cards.h"
#include "sim/workload/trace.h"
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LAUNCHES, FLAG_COUNT };
static const Flag FLAGS[FLAG_COUNT + 1] = {
    [LAUNCHES] = {"--launches", "RANGE", "list only these launches of a trace, and read no later one", false}};

static const Values ALL_LAUNCHES;

static bool show_job_file(Arena *arena, const char *path, Error *error) {
  Job job = {.arena = arena};
  Space space = {0};
  Resolved resolved;
  bool ok = job_read(&job, path, error) && space_build(&job, &space, error) && resolved_make(&space, &resolved, error);
  if (ok) printf("# %" PRIu64 " points; job_sha256 %s\n%s", space.count, resolved.sha256, resolved.text);
  space_close(&space);
  return ok;
}

static bool show_results(Arena *arena, const char *path, Error *error) {
  Results results;
  Sheet points;
  Outcomes outcomes;
  const char *job = NULL;
  bool ok = results_open(arena, path, &results, error) && results_table(&results, "points", &points, error) &&
            results_count(&results, &outcomes, error) && (job = results_job(&results, error));
  results_close(&results);
  if (!ok) return false;
  printf("points      %zu: %" PRIu64 " ok, %" PRIu64 " infeasible, %" PRIu64 " failed\n", points.table.row_count,
         outcomes.ok, outcomes.infeasible, outcomes.failed);
  command_print(stdout, "written by  warpfarm %s, in format version %" PRId64 "\n", results.warpfarm_version,
                results.format_version);
  command_print(stdout, "model       %s%s\n", results.model_sha256,
                strcmp(results.model_sha256, embedded_model_sha256) ? " (not that of this warpfarm)" : "");
  command_print(stdout, "job         %s\nrows        %s\n", results.job_sha256, results.rows_sha256);
  describe_columns(&points.table);
  command_print(stdout, "\n%s", job);
  return true;
}

typedef enum { YAML_OF_NEITHER, YAML_OF_JOB, YAML_OF_ARCH } YamlKind;

// The kind that most of its keys belong to, so that a mistyped key gets that kind's suggestion.
static YamlKind yaml_kind(const Node *root) {
  size_t job_keys = 0;
  size_t arch_keys = 0;
  for (size_t i = 0; root->kind == NODE_MAP && i < root->count; i++) {
    job_keys += job_is_key(root->items[i].key);
    arch_keys += arch_is_key(root->items[i].key);
  }
  if (job_keys > arch_keys) return YAML_OF_JOB;
  return arch_keys ? YAML_OF_ARCH : YAML_OF_NEITHER;
}

static bool has_yaml_suffix(const char *path) {
  const char *suffix = strrchr(path, '.');
  return suffix && (!strcmp(suffix, ".yaml") || !strcmp(suffix, ".yml"));
}

static bool show_file(Arena *arena, const char *path, Error *error) {
  struct stat status;
  if (!stat(path, &status) && S_ISFIFO(status.st_mode))
    return error_at(error, path, 0, "is a pipe, and 'show' must read its file twice");
  if (results_recognise(path)) return show_results(arena, path, error);
  if (trace_recognise(path)) return describe_workload(arena, path, &ALL_LAUNCHES, error);
  const char *text = text_read_at_most(arena, path, JOB_FILE_LIMIT, error);
  if (text && arch_is_gpgpusim_config(text)) return describe_arch(arena, path, error); // which says what to do
  const Node *root = text ? document_parse(arena, path, text, error) : NULL;
  if (!text || (!root && has_yaml_suffix(path))) return false;
  YamlKind kind = root ? yaml_kind(root) : YAML_OF_NEITHER;
  if (kind == YAML_OF_JOB) return show_job_file(arena, path, error);
  if (kind == YAML_OF_ARCH) return describe_arch(arena, path, error);
  return describe_workload(arena, path, &ALL_LAUNCHES, error);
}

static bool fail_unknown(const char *name, Error *error) {
  const Embedded *const tables[] = {embedded_archs, embedded_kernels, embedded_programs, embedded_jobs};
  Suggestion suggestion = {.typed = name};
  for (size_t i = 0; i < LENGTH(tables); i++)
    for (const Embedded *entry = tables[i]; entry->name; entry++) suggestion_offer(&suggestion, entry->name);
  error_format(error, "'%s' is no built-in arch, kernel or job, and there is no such file", name);
  if (!cards_suggest(name, error) && !error_suggest(error, &suggestion)) error_append(error, "; see 'warpfarm list'");
  return false;
}

static bool show(Arena *arena, const char *name, Error *error) {
  if (workload_is_builtin(name)) return describe_workload(arena, name, &ALL_LAUNCHES, error);
  if (cuda_source_builtin(name)) return fputs(cuda_source_builtin(name), stdout), true;
  for (const Embedded *job = embedded_jobs; job->name; job++)
    if (!strcmp(job->name, name)) return fputs(job->text, stdout), true;
  if (!strpbrk(name, "./") && describe_arch(arena, name, error)) return true;
  if (!access(name, F_OK)) return show_file(arena, name, error);
  if (!access(arena_printf(arena, "%s.journal", name), F_OK)) return show_results(arena, name, error);
  return fail_unknown(name, error);
}

static bool show_launches(Arena *arena, const char *path, const char *range, Error *error) {
  Values launches;
  if (!launches_parse_flag(arena, range, &launches, error)) return false;
  if (workload_is_builtin(path) || !trace_recognise(path))
    return error_set(error, "--launches needs a trace, and '%s' is none", path);
  return describe_workload(arena, path, &launches, error);
}

static ExitStatus run(const Arguments *arguments) {
  const char *name = arguments->operands.items[0];
  const char *range = command_flag(arguments, LAUNCHES);
  Error error = {0};
  bool ok = range ? show_launches(arguments->arena, name, range, &error) : show(arguments->arena, name, &error);
  return ok ? EXIT_DONE : command_fail(EXIT_BAD_INPUT, &error);
}

const Command command_show = {
    .name = "show",
    .operands = "ARCH|KERNEL|JOB|OUT.h5",
    .summary = "Print an arch in full, a kernel, a trace's launches, a job, or what a result file holds",
    .details = "Examples:\n"
               "  warpfarm show v100 > mine.yaml     start an arch of your own\n"
               "  warpfarm show chain                a kernel's parameters and text\n"
               "  warpfarm show out.h5               its columns, its hashes, and the job that made it\n",
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS,
    .run = run};
