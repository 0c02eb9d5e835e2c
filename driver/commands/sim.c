// `warpfarm sim`: run one point and explain it.
// All that can be wrong with the input, the outputs' paths included, is found before the run.
#include "driver/process/command.h"

#include "driver/explain/outcome_json.h"
#include "driver/explain/page/page.h"
#include "driver/explain/timeline/watch.h"
#include "driver/job/inputs/inputs.h"
#include "driver/job/inputs/launches.h"
#include "driver/job/inputs/one_point.h"
#include "driver/job/inputs/warnings.h"
#include "driver/process/replace.h"
#include "driver/store/overwrite.h"
#include <string.h>

enum { WITH, ARCH, SET, DEFINE, LAUNCHES, JSON, TIMELINE, FINISH_LOG, NO_RERUNS, PROFILE, PAGE };

static const Flag flags[] = {
    [WITH] = {"--with", "WORKLOAD", "another application that shares the GPU", true},
    [ARCH] = {"--arch", "ARCH", "a built-in arch or an arch file (default " ARCH_DEFAULT ")", false},
    [SET] = {"--set", "NAME=VALUE", "a parameter of the kernel or the machine", true},
    [DEFINE] = {"-D", "NAME=VALUE", "a macro of a .cu file", true},
    [LAUNCHES] = {"--launches", "RANGE", "run only these launches of WORKLOAD, such as 2, 1..3 or 1,4", false},
    [JSON] = {"--json", NULL, "print every metric as JSON, in place of the explanation", false},
    [TIMELINE] = {"--timeline", "FILE", "write a trace for Perfetto, or for a .txt name a picture in text", false},
    [FINISH_LOG] = {"--finish-log", "FILE", "write as CSV when each warp, block and SM finished", false},
    [NO_RERUNS] = {"--no-reruns", NULL, "seek no findings and do not test the verdict, which takes several runs",
                   false},
    [PROFILE] = {"--profile", NULL, "add the hottest lines and instructions, the warps' stalls and all findings",
                 false},
    [PAGE] = {"-o", "FILE.html", "write a page with the findings, a roofline and the source beside its stalls", false},
    {0}};

static WatchFiles watch_files(const Arguments *arguments) {
  return (WatchFiles){command_flag(arguments, TIMELINE), command_flag(arguments, FINISH_LOG),
                      command_flag(arguments, PAGE)};
}

static bool check_output(const char *path, const Words *inputs, Error *error) {
  return !path || overwrite_check_side_file(path, inputs->list.items, inputs->list.count, error);
}

static bool check_outputs(const Arguments *arguments, const Words *inputs, Error *error) {
  WatchFiles files = watch_files(arguments);
  const char *suffix = files.page ? strrchr(files.page, '.') : ".html";
  if (!suffix || (strcasecmp(suffix, ".html") != 0 && strcasecmp(suffix, ".htm") != 0))
    return error_set(error, "-o %s: 'sim' writes a page, whose name must end in .html", files.page);
  return watch_check(arguments->arena, files, error) && check_output(files.timeline, inputs, error) &&
         check_output(files.finish_log, inputs, error) && check_output(files.page, inputs, error);
}

// The workloads and the arch are a job of one point, and are found and named as in any job.
static bool load_inputs(const Arguments *arguments, Inputs *inputs, Texts *defines, Error *error) {
  Job job = {.arena = arguments->arena};
  const char *arch = command_flag(arguments, ARCH);
  JobWorkload workload = {.path = {arguments->operands.items[0], {.file = "sim"}}};
  workload.cuda.arguments = (Texts){arguments->operands.items + 1, arguments->operands.count - 1};
  if (workload.cuda.arguments.count && !cuda_source_recognise(workload.path.text))
    return error_set(error, "unexpected argument '%s'; only a .cu file takes arguments",
                     *workload.cuda.arguments.items);
  *defines =
      (Texts){arena_alloc(job.arena, arguments->flags[DEFINE].count, sizeof(char *)), arguments->flags[DEFINE].count};
  for (size_t i = 0; i < defines->count; i++)
    defines->items[i] = job_add_define(&job, arguments->flags[DEFINE].items[i]);
  if (!launches_parse_flag(job.arena, command_flag(arguments, LAUNCHES), &workload.launches, error)) return false;
  for (size_t i = 0; i < arguments->flags[WITH].count; i++)
    *VECTOR_ADD(job.arena, workload.with, 1) =
        (JobWorkload){.path = {arguments->flags[WITH].items[i], {.file = "--with"}}};
  *VECTOR_ADD(job.arena, job.workloads, 1) = workload;
  if (arch) *VECTOR_ADD(job.arena, job.archs, 1) = (Mention){arch, {.file = "--arch"}};
  return inputs_load(&job, inputs, error) &&
         (inputs->workloads.count == 1 ||
          error_set(error, "'%s' matches %zu workloads; 'sim' takes one, and 'run' takes several", workload.path.text,
                    inputs->workloads.count));
}

static bool apply_setting(Point *point, Arena *arena, const char *flag, const char *setting, Error *error) {
  const char *equals = strchr(setting, '=');
  if (!equals || equals == setting || !equals[1]) return error_set(error, "%s %s: expected NAME=VALUE", flag, setting);
  const char *name = arena_printf(arena, "%.*s", (int)(equals - setting), setting);
  if (point_set_text(point, name, equals + 1, error)) return true;
  if (strchr(equals, ',') || strstr(equals, ".."))
    error_append(error, "; 'sim' takes one value, and 'run' takes several");
  if (variants_are_needed(point->mix) && !binding_kind(mix_bind(point->mix, name)))
    error_append(error, " (a macro of a .cu file goes after -D)");
  return error_locate(error, arena_printf(arena, "%s %s", flag, setting), 0);
}

// These show every instruction or block, so none may be skipped.
static void simulate_whole_if_watched(const Arguments *arguments, Machine *machine) {
  static const size_t watching[] = {PROFILE, PAGE, TIMELINE, FINISH_LOG};
  for (size_t i = 0; i < LENGTH(watching) && machine->extrapolate; i++) {
    if (!command_flag(arguments, watching[i])) continue;
    command_note("%s needs the whole run, so nothing is extrapolated", flags[watching[i]].name);
    machine->extrapolate = 0;
  }
}

static bool prepare(const Arguments *arguments, Inputs *inputs, Point *point, Error *error) {
  Texts defines;
  // The outputs are checked before the inputs are known too, since a typo should not wait for a large trace.
  if (!check_outputs(arguments, &inputs->paths, error) || !load_inputs(arguments, inputs, &defines, error) ||
      !check_outputs(arguments, &inputs->paths, error))
    return false;
  point_init(point, inputs->workloads.items, &inputs->archs.items->machine);
  for (size_t i = 0; i < defines.count; i++)
    if (!apply_setting(point, arguments->arena, "-D", defines.items[i], error)) return false;
  for (size_t i = 0; i < arguments->flags[SET].count; i++)
    if (!apply_setting(point, arguments->arena, "--set", arguments->flags[SET].items[i], error)) return false;
  if (!point->machine.stream_overlap) warnings_add_streams(arguments->arena, &inputs->warnings, point->mix, 1);
  command_warn_all(&inputs->warnings);
  simulate_whole_if_watched(arguments, &point->machine);
  return true;
}

static bool write_page(const char *path, const Screen *screen, const Reruns *reruns, Error *error) {
  Replacement output;
  if (!replace_begin(&output, path, error)) return false;
  point_page_write(screen, reruns, output.file);
  if (!replace_finish(&output, error)) return false;
  command_note("%s: written; open it in a browser", path);
  return true;
}

static void print_json(const Arguments *arguments, const Screen *screen) {
  outcome_json_print(stdout, arguments->arena, screen->arch->name, screen->outcome,
                     command_flag(arguments, PROFILE) ? screen->profile : NULL, screen->findings);
}

static bool explain(const Arguments *arguments, Screen screen, Error *error) {
  Arena *arena = arguments->arena;
  const char *page = command_flag(arguments, PAGE);
  bool is_json = command_flag(arguments, JSON);
  bool may_rerun = !command_flag(arguments, NO_RERUNS);
  Findings findings;
  screen.lists_findings = command_flag(arguments, PROFILE);
  screen.kernels = kernels_rank(arena, screen.outcome, screen.profile);
  if (may_rerun && screen.profile) {
    if (!findings_make(arena, screen.outcome, screen.kernels, &findings, error)) return false;
    screen.findings = &findings;
  }
  if (is_json)
    print_json(arguments, &screen);
  else
    screen_print_facts(&screen);
  fflush(stdout);
  Reruns reruns = {0};
  if (may_rerun && (page || !is_json) && !rerun_all(arena, screen.outcome, &reruns, error)) return false;
  if (!is_json) screen_print_verdict(&screen, &reruns);
  if (!is_json && screen.lists_findings) screen_print_profile(&screen);
  fflush(stdout);
  return !page || write_page(page, &screen, &reruns, error);
}

// A profile slows the run down, so there is none if nothing would show it. It would also turn extrapolate off.
static Profile *profile_if_needed(const Arguments *arguments, const Point *point) {
  bool is_asked = command_flag(arguments, PROFILE);
  bool is_json = command_flag(arguments, JSON);
  if (point->machine.extrapolate) return NULL;
  if (!is_asked && !command_flag(arguments, PAGE) && (is_json || command_flag(arguments, NO_RERUNS))) return NULL;
  return profile_create(arguments->arena, point, is_asked && is_json);
}

static ExitStatus run_point(const Arguments *arguments, const Arch *arch, const Point *point, Outcome *outcome) {
  Error error = {0};
  Error warning;
  Screen screen = {.out = stdout,
                   .arena = arguments->arena,
                   .arch = arch,
                   .outcome = outcome,
                   .profile = profile_if_needed(arguments, point)};
  bool ran = watch_run(arguments->arena, point, watch_files(arguments), screen.profile, outcome, &error);
  profile_end_run(screen.profile);
  if (!ran) return command_fail(EXIT_ERROR, &error);
  if (outcome_substitutes(outcome, &warning)) command_warn("%s", warning.message);
  if (warnings_of_waits(outcome, &warning)) command_warn("%s", warning.message);
  if (warnings_of_length(outcome, &warning) && !command_flag(arguments, PROFILE)) command_note("%s", warning.message);
  Status status = outcome->result.status;
  if (status == STATUS_OK) return explain(arguments, screen, &error) ? EXIT_DONE : command_fail(EXIT_ERROR, &error);
  if (command_flag(arguments, JSON)) print_json(arguments, &screen);
  error_format(&error, "%s on %s %s: %s", point->mix->name, arch->name,
               status == STATUS_INFEASIBLE ? "is infeasible" : "failed", outcome->result.why.message);
  return command_fail(status == STATUS_INFEASIBLE ? EXIT_BAD_INPUT : EXIT_FAILED_ROWS, &error);
}

static ExitStatus sim(const Arguments *arguments) {
  Error error = {0};
  Inputs inputs = {0};
  Point point;
  Outcome outcome = {0};
  Variants variants = {0};
  ExitStatus status = prepare(arguments, &inputs, &point, &error)
                          ? one_point_capture(arguments->arena, &inputs, &variants, &point, &error)
                          : EXIT_BAD_INPUT;
  status =
      status == EXIT_DONE ? run_point(arguments, inputs.archs.items, &point, &outcome) : command_fail(status, &error);
  outcome_free(&outcome);
  variants_close(&variants);
  inputs_close(&inputs);
  return status;
}

const Command command_sim = {
    .name = "sim",
    .operands = "WORKLOAD [-- ARGUMENT...]",
    .summary = "Run one point, and explain what limits it",
    .details = "WORKLOAD is a built-in kernel ('warpfarm list kernels'), a kernel file, a trace or a .cu file.\n"
               "A .cu file is compiled, and run with the arguments.\n"
               "\nExamples:\n"
               "  warpfarm sim chain --arch v100 --set warps=4 --set ilp=2\n"
               "  warpfarm sim chain --set op=fp32+sfu --timeline chain.txt\n"
               "  warpfarm sim matmul --with saxpy --set sms_per_app=66 --finish-log ends.csv\n"
               "  warpfarm sim gemm.cu -D TILE=32 -- --size 256\n"
               "  warpfarm sim gemm.cu --profile -o gemm.html\n"
               "  warpfarm sim tests/validation/h100/kernels/saxpy --set sms=66 --json\n",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .flags = flags,
    .run = sim};
